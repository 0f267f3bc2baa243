// Asks again for a file that the page may show but not read. It does so only where that can change nothing,
// sends no cookies, follows no redirect, and takes no answer but the one that the page got.

import { isPrivate, isPrivateAddress } from "./hosts.js";
import { Failure } from "./messages.js";
import { withReferer } from "./referer.js";
import { addressOf, identityOf, isSameFile, responseTo } from "./responses.js";

const PATIENCE_MS = 30_000;

/**
 * Who wants the file. The browser vouches for all of it; the page has no say.
 * @typedef {{frame: URL, top: URL}} Asker
 */

/**
 * @param {string} url
 * @param {Asker} asker
 * @param {AbortSignal} signal
 * @param {number} maxBytes
 */
export async function download(url, asker, signal, maxBytes) {
  const response = await fetchAgain(url, asker, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]));
  let bytes = 0;
  const bound = new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.byteLength;
      if (bytes > maxBytes) throw new Error("too large");
      controller.enqueue(chunk);
    },
  });
  const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
  return new Response(response.body?.pipeThrough(bound), { headers }).blob().catch(() => {
    throw new Failure(bytes > maxBytes ? "too_large" : "unreadable");
  });
}

/**
 * If the host refuses, or sends a stand-in, tries once more with the page's origin as the Referer.
 * @param {string} url
 * @param {Asker} asker
 * @param {AbortSignal} signal
 * @param {Record<string, string>} [headers]
 */
export async function fetchAgain(url, asker, signal, headers = {}) {
  if (url.startsWith("file:") && asker.frame.protocol === "file:") {
    return fetch(url, { signal, headers }).catch(() => Promise.reject(new Failure("unreadable")));
  }
  const shown = await responseTo(url);
  if (!shown?.isRepeatable || !(shown.identity.size || shown.identity.tag)) throw new Failure("unreadable");
  const target = new URL(shown.url);
  if (!mayReach(target, shown.address, asker)) throw new Failure("unreadable");

  const attempt = async () => {
    const response = await fetch(target, {
      headers: { ...headers, ...(shown.accept && { Accept: shown.accept }) },
      credentials: "omit",
      redirect: "error",
      referrerPolicy: "no-referrer",
      // This cache is on disk, and shared by all sites and by private windows.
      cache: "no-store",
      signal,
    }).catch(() => null);
    if (response?.ok && isSameFile(shown.identity, identityOf(response.headers))) return response;
    response?.body?.cancel();
    return null;
  };
  const mayRefer = isWeb(asker.frame) && (asker.frame.protocol === "http:" || target.protocol === "https:");
  let response = await attempt();
  if (!response && mayRefer && !signal.aborted) response = await withReferer(target, asker.frame, attempt);
  if (!response) throw new Failure("unreadable");
  return response;
}

/** @param {URL} url */
const isWeb = (url) => url.protocol === "http:" || url.protocol === "https:";

/**
 * Keeps a public page from sending the extension into a private network.
 * @param {URL} url
 * @param {string | undefined} address What the page's own request for it reached.
 * @param {Asker} asker
 */
function mayReach(url, address, { frame, top }) {
  if (url.username || url.password) return false;
  const pages = [frame, top];
  if (pages.every((page) => page.protocol === "file:" || (isWeb(page) && isPrivate(page.hostname))))
    return true;
  if (isPrivate(url.hostname)) return false;
  // No private host has the certificate for a stranger's name.
  const isCertified = url.protocol === "https:";
  if (!address) return isCertified;
  if (!isPrivateAddress(address)) return true;
  // Behind a proxy or a company's gateway, the page is at a private address too.
  return pages
    .map(addressOf)
    .every((own) => own === address || (isCertified && own && isPrivateAddress(own)));
}
