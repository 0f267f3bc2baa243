// Tells private hosts from public ones.

const PRIVATE_DOMAINS = [
  "corp",
  "home",
  "home.arpa",
  "internal",
  "intranet",
  "lan",
  "local",
  "localdomain",
  "localhost",
];

/** @param {string} host A URL's `hostname`, in which the browser has normalised any address. */
const isLiteral = (host) => /^[\d.]+$|^\[/.test(host);

/** @param {string} host */
export function isPrivate(host) {
  // Only 2000::/3 is routed publicly.
  if (host.startsWith("[")) return !/^\[[23][0-9a-f]{3}:/.test(host);
  if (isLiteral(host)) return isPrivateIPv4(host.split(".").map(Number));
  const name = host.replace(/\.+$/, "");
  return !name.includes(".") || PRIVATE_DOMAINS.some((domain) => `.${name}`.endsWith(`.${domain}`));
}

/** @param {string} address As the browser reports a connection's. */
export const isPrivateAddress = (address) => isPrivate(address.includes(":") ? `[${address}]` : address);

/** @param {number[]} address */
function isPrivateIPv4([a, b, c]) {
  return (
    [0, 10, 127].includes(a) ||
    a >= 224 ||
    (a === 100 && b >= 64 && b < 128) ||
    (a === 169 && b === 254) ||
    (a === 172 && b >= 16 && b < 32) ||
    (a === 192 && (b === 168 || (b === 0 && c === 0))) ||
    (a === 198 && (b === 18 || b === 19))
  );
}
