// The log of blocked images, and requests to unblock one.

import { api, fetchFile } from "./api.js";
import { chart } from "./chart.js";
import { attempt, button, card, checkbox, danger, note, row, select, veiledPicture } from "./controls.js";
import { download, h, nodes, redraw, say } from "./dom.js";
import { profileChoices } from "./profiles.js";
import { state } from "./state.js";
import { categoryName, counted, dateAndTime, toneText } from "./words.js";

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

const KEYS = "Keys: J and K move, S shows or blurs, F marks as fine, H as harmful.";
const filter = { profile: "", category: "", text: "", asked: false };
/** @type {ReturnType<typeof build> | null} Kept while the view is open, so a correction does not lose one's place. */
let parts = null;
let loads = 0;
let unanswered = 0;

/** @type {import("./main.js").View} */
export const reviewView = {
  title: "Review",
  shows: () => state.status.unanswered,
  forget: () => (parts = null),
  draw() {
    if (!parts || state.status.unanswered > unanswered) {
      parts ??= build();
      attempt(load);
    }
    unanswered = state.status.unanswered;
    const keeping = state.settings.profiles.filter(({ keeps_log }) => keeps_log).map(({ name }) => name);
    return [
      note(
        keeping.length > 0
          ? `Blocked images are kept for 30 days for: ${keeping.join(", ")}. `
          : "No profile keeps a log. ",
        h("a", { href: "#filter" }, "Change that"),
      ),
      unanswered > 0 && h("p", "callout", `${counted(unanswered, "request")} to unblock an image.`),
      parts.overview,
      parts.entries,
    ];
  },
};

function build() {
  const search = h("input", {
    id: "Search",
    type: "search",
    ariaLabel: "Search",
    placeholder: "Site or caption",
    value: filter.text,
  });
  search.oninput = () => attempt(() => narrow({ text: search.value }));
  const [lists, drawing, more] = [h("span", "row"), h("div"), h("div")];
  const list = h("ul", { className: "entries", onkeydown: obeyKey });
  const exportAs = (/** @type {string} */ kind) =>
    button(`Export ${kind.toUpperCase()}`, async () =>
      download(await fetchFile(`GET log.${kind}`, undefined, filter), `memeveil-log.${kind}`),
    );
  const erase = danger("Erase the log", "Erase the whole log, for every profile?", () =>
    api("DELETE log").then(() => load()),
  );
  const overview = card(
    "Blocked by day",
    row(
      search,
      lists,
      checkbox("Requests only", filter.asked, (asked) => narrow({ asked })),
    ),
    drawing,
    row(exportAs("csv"), exportAs("json"), erase),
  );
  return { overview, entries: card("Entries", note(KEYS), list, more), lists, drawing, list, more };
}

/** @param {Partial<typeof filter>} changes */
function narrow(changes) {
  Object.assign(filter, changes);
  return load();
}

/** @param {number} [before] The id at which the list ends so far. */
async function load(before) {
  const turn = ++loads;
  const page = await api("GET log", undefined, before ? { ...filter, before } : filter);
  if (!parts || turn !== loads) return;
  const categories = page.categories.map((/** @type {string} */ name) => [name, categoryName(name)]);
  redraw(parts.lists, [
    select("Profile", [["", "Every profile"], ...profileChoices()], filter.profile, (profile) =>
      narrow({ profile }),
    ),
    select("Category", [["", "Every category"], ...categories], filter.category, (category) =>
      narrow({ category }),
    ),
  ]);
  parts.drawing.replaceChildren(chart(page.days, page.total));
  parts.list[before ? "append" : "replaceChildren"](...page.entries.map(entryItem));
  redraw(parts.more, [
    page.more && button("Show older", () => load(page.entries.at(-1).id)),
    page.total === 0 && note("Nothing here."),
  ]);
}

/** @param {Entry} entry */
function entryItem(entry) {
  const { id, scores, category } = entry;
  const shown = Object.entries(scores).filter(([name]) => !name.startsWith("topic:") || name === category);
  const answers = h("div", "answers");
  const drawAnswers = () => {
    const texts = entry.asked
      ? { fine: "Unblock", harmful: "Keep blocked" }
      : { fine: "Fine", harmful: "Harmful" };
    const buttons = Object.entries(texts).map(([label, text]) =>
      button(text, () => correct(label), {
        id: `${label}-${id}`,
        name: label,
        ariaPressed: String(entry.correction === label),
      }),
    );
    redraw(answers, [entry.asked && h("b", "asked", "Asks to see it"), ...buttons]);
  };
  const correct = async (/** @type {string} */ label) => {
    await api("PATCH log", { id, label });
    Object.assign(entry, { correction: label, asked: false });
    drawAnswers();
    say(label === "fine" ? "It will show from now on." : "It stays blocked.");
  };
  drawAnswers();
  const details = nodes([
    h("h3", {}, categoryName(category)),
    h("small", {}, [dateAndTime(entry.time), entry.site, entry.profile].filter(Boolean).join(" · ")),
    entry.caption && h("p", { className: "caption", dir: "auto" }, entry.caption),
    h("small", {}, shown.map(([name, score]) => `${categoryName(name)} ${score.toFixed(2)}`).join(" · ")),
    toneText(entry.tone) && h("div", {}, h("small", {}, toneText(entry.tone))),
  ]);
  return h(
    "li",
    { id: `entry-${id}`, tabIndex: 0 },
    veiledPicture(entry.thumbnail),
    h("div", "grow", details),
    answers,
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
