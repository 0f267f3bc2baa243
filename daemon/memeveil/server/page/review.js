// Requests to unblock an image, then the log of blocked images.

import { api, fetchFile } from "./api.js";
import { chart } from "./chart.js";
import { button, card, danger, note, row, select } from "./controls.js";
import { download, h, memoized, redraw } from "./dom.js";
import { EntryList } from "./entries.js";
import { profileChoices } from "./profiles.js";
import { profileNamed, state, titleOf, without } from "./state.js";
import { categoryName, counted } from "./words.js";

/**
 * @typedef {object} Page
 * @property {import("./entries.js").Entry[]} entries
 * @property {boolean} more
 * @property {number} total
 * @property {{day: string, count: number}[]} days
 * @property {string[]} categories
 */

const KEYS = "Keys: J and K move, S shows or blurs, F marks as fine, H as harmful.";
const filter = { profile: "", category: "", text: "" };
/** @type {number | undefined} The id down to which the log has been read. */
let oldest;
/** @type {ReturnType<typeof build> | null} Kept while the view is open. */
let parts = null;

/** @type {import("./main.js").View} */
export const reviewView = {
  title: "Review",
  load,
  forget() {
    [parts, oldest] = [null, undefined];
  },
  /** @param {{requests: Page, log: Page}} loaded */
  draw({ requests, log }) {
    parts ??= build();
    const entries = log.entries.filter(({ asked }) => !asked);
    oldest = log.entries.at(-1)?.id;
    parts.requests.show(requests.entries);
    parts.entries.show(entries);
    redraw(parts.lists, filterLists(profileChoices(), log.categories, filter.profile, filter.category));
    redraw(parts.drawing, [chart(log.days, log.total)]);
    redraw(parts.more, [
      log.more && button("Show older", showOlder),
      entries.length === 0 && note("Nothing here."),
    ]);
    return [
      requests.entries.length > 0 && parts.requestsCard,
      siteRequestsCard(),
      whatIsKept(),
      parts.overview,
      parts.entriesCard,
    ];
  },
};

/** @returns {Promise<{requests: Page, log: Page}>} */
async function load() {
  if (!profileNamed(filter.profile)) filter.profile = "";
  const [requests, log] = await Promise.all([
    api("GET log", undefined, { asked: true, down_to: 0 }),
    api("GET log", undefined, oldest ? { ...filter, down_to: oldest } : filter),
  ]);
  if (!filter.category || log.categories.includes(filter.category)) return { requests, log };
  [filter.category, oldest] = ["", undefined];
  return load();
}

async function showOlder() {
  const older = await api("GET log", undefined, oldest ? { ...filter, before: oldest } : filter);
  oldest = older.entries.at(-1)?.id ?? oldest;
  await state.refresh();
}

/** @param {Partial<typeof filter>} changes */
function narrow(changes) {
  Object.assign(filter, changes);
  oldest = undefined;
  return state.refresh();
}

const siteRequests = () =>
  state.settings.profiles.flatMap((profile) =>
    Object.keys(profile.unreadable)
      .filter((site) => profile.unreadable[site] === "asked")
      .map((site) => ({ profile, site })),
  );

function siteRequestsCard() {
  const rows = siteRequests().map(({ profile: { name, unreadable, site_names }, site }) => {
    const about = `${site_names[site]} for ${titleOf(name)}`;
    const answer = (/** @type {string} */ text, /** @type {Record<string, string>} */ unreadable) =>
      button(text, () => api("PATCH profile", { unreadable }, { name }), {
        id: `${text} ${about}`,
        ariaLabel: `${text} ${about}`,
      });
    return h(
      "li",
      "row",
      h("span", "grow", about),
      answer("Allow", { ...unreadable, [site]: "show" }),
      answer("Decline", without(unreadable, site)),
    );
  });
  return (
    rows.length > 0 &&
    card(
      "Requests to show images that cannot be read",
      note("Such images would show there unchecked. Every other image on the site is still judged."),
      h("ul", "rows", rows),
    )
  );
}

function whatIsKept() {
  const keeping = state.settings.profiles
    .filter(({ keeps_log }) => keeps_log)
    .map(({ name }) => titleOf(name));
  return note(
    keeping.length > 0
      ? `Blocked images are logged, for 30 days, only for: ${keeping.join(", ")}. `
      : "No profile keeps a log. ",
    h("a", { href: "#filter" }, "Change that"),
  );
}

const filterLists = memoized(
  /** @type {(profiles: [string, string][], categories: string[], ...chosen: string[]) => HTMLElement[]} */
  (
    (profiles, categories, profile, category) => {
      const named = categories.map((name) => /** @type {[string, string]} */ ([name, categoryName(name)]));
      return [
        select("Profile", [["", "Every profile"], ...profiles], profile, (profile) => narrow({ profile })),
        select("Category", [["", "Every category"], ...named], category, (category) => narrow({ category })),
      ];
    }
  ),
);

function eraseQuestion() {
  const unanswered = state.status.unanswered - siteRequests().length;
  const requests = unanswered > 0 ? `, ${counted(unanswered, "unanswered request")} to unblock` : "";
  return (
    `Erase the whole log, for every profile? That erases every entry with its image${requests}, ` +
    "and any copy of damaged data.\n\nImages marked as fine or harmful stay, with their captions, under Corrections."
  );
}

function build() {
  const search = h("input", {
    id: "Search",
    type: "search",
    ariaLabel: "Search",
    placeholder: "Site or caption",
    value: filter.text,
  });
  search.oninput = () => narrow({ text: search.value });
  const [lists, drawing, more] = [h("span", "row"), h("div"), h("div")];
  const [requests, entries] = [new EntryList(), new EntryList()];
  const exportAs = (/** @type {string} */ kind) =>
    button(`Export ${kind.toUpperCase()}`, async () =>
      download(await fetchFile(`GET log.${kind}`, undefined, filter), `memeveil-log.${kind}`),
    );
  const erase = danger("Erase the log", eraseQuestion, () => api("DELETE log"));
  return {
    requestsCard: card("Requests to unblock", requests.element),
    overview: card(
      "Logged by day",
      row(search, lists),
      drawing,
      row(exportAs("csv"), exportAs("json"), erase),
    ),
    entriesCard: card("Entries", note(KEYS), entries.element, more),
    ...{ requests, entries, lists, drawing, more },
  };
}
