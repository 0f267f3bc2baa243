// A list of the log's entries, which can be worked by keyboard.

import { api, fetchFile } from "./api.js";
import { button, veiledPicture } from "./controls.js";
import { h, redraw, say } from "./dom.js";
import { titleOf } from "./state.js";
import { categoryName, dateAndTime, toneText } from "./words.js";

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {number} time
 * @property {string} profile
 * @property {string} site
 * @property {string} category
 * @property {Record<string, number>} scores
 * @property {Record<string, string>} tone
 * @property {string} caption
 * @property {string} thumbnail
 * @property {boolean} asked
 * @property {"fine" | "harmful" | null} correction
 */

/** Keeps each entry's element while it is listed, so that news costs nobody their place or focus. */
export class EntryList {
  element = h("ul", { className: "entries", onkeydown: obeyKey });
  /** @type {Map<number, HTMLElement>} */
  #items = new Map();

  /** @param {Entry[]} entries */
  show(entries) {
    this.#items = new Map(entries.map((entry) => [entry.id, this.#items.get(entry.id) ?? entryItem(entry)]));
    for (const { id, correction } of entries) {
      for (const answer of this.#items.get(id)?.querySelectorAll(".answers button") ?? [])
        answer.ariaPressed = String(answer.getAttribute("name") === correction);
    }
    redraw(this.element, [...this.#items.values()]);
  }
}

/** @param {Entry} entry */
function entryItem({ id, scores, category, asked, time, site, profile, caption, tone }) {
  const shown = Object.entries(scores).filter(([name]) => !name.startsWith("topic:") || name === category);
  const correct = async (/** @type {string} */ label) => {
    await api("PATCH log", { id, label });
    say(label === "fine" ? "It will show from now on." : "It stays blocked.");
  };
  const texts = asked ? { fine: "Unblock", harmful: "Keep blocked" } : { fine: "Fine", harmful: "Harmful" };
  const answers = Object.entries(texts).map(([label, text]) =>
    button(text, () => correct(label), { id: `${label}-${id}`, name: label }),
  );
  return h(
    "li",
    { id: `entry-${id}`, tabIndex: 0 },
    veiledPicture(fetchFile("GET thumbnail", undefined, { id })),
    h(
      "div",
      "grow",
      h("h3", {}, categoryName(category)),
      h("small", {}, [dateAndTime(time), site, titleOf(profile)].filter(Boolean).join(" · ")),
      caption && h("p", { className: "caption", dir: "auto" }, caption),
      h(
        "div",
        {},
        h("small", {}, shown.map(([name, score]) => `${categoryName(name)} ${score.toFixed(2)}`).join(" · ")),
      ),
      toneText(tone) && h("div", {}, h("small", {}, toneText(tone))),
    ),
    h("div", "answers", asked && h("b", "asked", "Asks to see it"), answers),
  );
}

/** @param {KeyboardEvent} event */
function obeyKey(event) {
  const item = /** @type {HTMLElement} */ (event.target).closest("li");
  if (!item || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const pressed = { s: ".picture", f: "[name=fine]", h: "[name=harmful]" }[key];
  const next = {
    j: item.nextElementSibling,
    arrowdown: item.nextElementSibling,
    k: item.previousElementSibling,
    arrowup: item.previousElementSibling,
  }[key];
  if (pressed) /** @type {HTMLElement} */ (item.querySelector(pressed)).click();
  if (next) /** @type {HTMLElement} */ (next).focus();
  if (pressed || next) event.preventDefault();
}
