// Draws a browser's window for each step of adding the extension, with the place to use ringed.

const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @typedef {[x: number, y: number, width: number, height: number]} Box */

/**
 * @param {string} kind Its class.
 * @param {Box} box
 */
const rectangle = (kind, [x, y, width, height], rx = Math.min(10, height / 2)) =>
  shape("rect", { class: kind, x, y, width, height, rx });

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y
 */
const words = (text, x, y, kind = "") => shape("text", { class: kind, x, y }, text);

/** @param {Box} box */
const ring = ([x, y, width, height]) => rectangle("ring", [x - 3, y - 3, width + 6, height + 6], 13);

/**
 * @param {string} text
 * @param {Box} box
 */
const control = (text, box, isRinged = false) => [
  rectangle("control", box),
  words(text, box[0] + 9, box[1] + 14),
  ...(isRinged ? [ring(box)] : []),
];

/** @param {string} picture @param {boolean} isEdge Edge has the switch in its side bar. */
function extensionsPage(picture, isEdge) {
  const [x, y] = isEdge ? [12, 86] : [180, 40];
  const isOn = picture !== "address";
  return [
    words("Extensions", 14, 54, "heading"),
    words("Developer mode", x + 5, y + 14),
    rectangle(isOn ? "on" : "off", [x + 96, y + 4, 24, 12]),
    rectangle("knob", [x + (isOn ? 109 : 97), y + 5, 10, 10]),
    ...(picture === "developer" ? [ring([x, y, 126, 20])] : []),
    ...(isOn
      ? control("Load unpacked", [isEdge ? 206 : 14, isEdge ? 60 : 72, 100, 20], picture === "unpacked")
      : []),
  ];
}

/** @param {string} picture */
const debuggingPage = (picture) => [
  words("This Firefox", 14, 54, "heading"),
  words("Temporary Extensions", 14, 86),
  ...control("Load Temporary Add-on…", [150, 72, 156, 20], picture === "temporary"),
];

/** @param {string} path */
const chooser = (path) => [
  rectangle("paper", [34, 38, 252, 74]),
  ...control(`… ${path.split(/[\\/]/).slice(-2).join(" › ")}`.slice(0, 42), [44, 50, 232, 20], true),
  ...control("Select", [222, 83, 54, 20]),
];

/**
 * @param {string} picture One of the daemon's names for them.
 * @param {string} address Of the browser's page of extensions.
 * @param {string} path What is to be chosen, for the picture of that.
 */
export function stepPicture(picture, address, path) {
  const content = ["file", "folder"].includes(picture)
    ? chooser(path)
    : address.startsWith("about:")
      ? debuggingPage(picture)
      : extensionsPage(picture, address.startsWith("edge:"));
  return shape(
    "svg",
    { class: "step-picture", viewBox: "0 0 320 120", "aria-hidden": "true" },
    rectangle("window", [1, 1, 318, 118]),
    ...control(address, [14, 9, 292, 20], picture === "address"),
    ...content,
  );
}
