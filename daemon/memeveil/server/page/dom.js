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
 * Draws again without losing the focus, or what has been typed or picked in a form. Those are found by id.
 * @param {Element} parent
 * @param {Child[]} children One that is there already stays in place, so the page does not jump.
 */
export function redraw(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  const drafts = /** @type {HTMLInputElement[]} */ ([
    ...parent.querySelectorAll("[name=typed], [name=picked]"),
  ]);
  const wanted = nodes(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const kept = new Set(wanted);
  const stale = [...parent.childNodes].filter((child) => !kept.has(child));
  // Removing what has the focus would lay the page out half drawn, and scroll it to its top.
  if (stale.some((child) => child.contains(document.activeElement)))
    /** @type {HTMLElement} */ (document.activeElement).blur();
  for (const child of stale) child.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
  for (const { id, name, value } of drafts)
    if (value) Object.assign(document.getElementById(id) ?? {}, { name, value });
  if (focused)
    (document.getElementById(focused) ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

/**
 * Wraps a function so that it runs again only when its arguments change.
 * @template {unknown[]} Inputs
 * @template Result
 * @param {(...inputs: Inputs) => Result} build
 */
export function memoized(build) {
  /** @type {{key: string, result: Result} | undefined} */
  let last;
  return (/** @type {Inputs} */ ...inputs) => {
    const key = JSON.stringify(inputs);
    if (last?.key !== key) last = { key, result: build(...inputs) };
    return last.result;
  };
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let messageTimer;

/** @param {string} text */
export function say(text, isError = false) {
  const message = /** @type {HTMLElement} */ (document.getElementById("message"));
  Object.assign(message, { textContent: text, className: isError ? "bad" : "" });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.textContent = ""), isError ? 20_000 : 2000 + 60 * text.length);
}

export function clearError() {
  document.querySelector("#message.bad")?.replaceChildren();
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
