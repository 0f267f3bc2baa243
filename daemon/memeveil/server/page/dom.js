// Builds the page's elements. Whatever is given as a child stays text.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...nodes(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
export const nodes = (children) =>
  children
    .flat()
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : String(child)));

/**
 * Draws again without losing the focus or what has been typed. Both are found by id.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function redraw(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  const typed = [...parent.querySelectorAll("input")].filter(({ name, value }) => name === "typed" && value);
  parent.replaceChildren(...nodes(children));
  for (const { id, value } of typed) Object.assign(document.getElementById(id) ?? {}, { value });
  if (focused)
    (document.getElementById(focused) ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let messageTimer;

/** @param {string} text */
export function say(text, isError = false) {
  const message = /** @type {HTMLElement} */ (document.getElementById("message"));
  Object.assign(message, { textContent: text, className: isError ? "bad" : "" });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.textContent = ""), isError ? 20_000 : 2500);
}

/**
 * @param {Blob} file
 * @param {string} name
 */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
