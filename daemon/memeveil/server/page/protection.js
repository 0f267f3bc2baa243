// For each browser: is it protected, and what closes each gap.

import { api } from "./api.js";
import { button, card, note } from "./controls.js";
import { h } from "./dom.js";
import { nameOf, profileNamed, state, titleOf } from "./state.js";
import { dateAndTime, duration } from "./words.js";

/** @typedef {import("./state.js").Browser} Browser */
/** @typedef {{text: string, remedy?: import("./dom.js").Child[]}} Finding One with a remedy is a gap. */

const link = (/** @type {string} */ view, /** @type {string} */ text) => h("a", { href: `#${view}` }, text);

/** @param {Browser} browser */
const extensionPage = ({ kind }) =>
  kind === "Firefox"
    ? "In that browser open about:addons, choose memeveil"
    : "In that browser open chrome://extensions, choose Details under memeveil";

/** @returns {Finding[]} */
function householdGaps() {
  const { has_pin, starts_at_login, paused_until, state: phase } = state.status;
  return [
    phase === "broken" && { text: "The filter is not working.", remedy: [link("home", "See why")] },
    paused_until !== null && { text: "The filter is paused.", remedy: ["Press Resume, at the top."] },
    state.settings.browsers.length === 0 && {
      text: "No browser is paired.",
      remedy: [link("browsers", "Add one")],
    },
    !has_pin && {
      text: "There is no PIN, so anyone can reveal an image.",
      remedy: [link("lock", "Set a PIN")],
    },
    starts_at_login === false && {
      text: "memeveil does not start by itself.",
      remedy: [link("system", "Start it at login")],
    },
  ].filter((finding) => finding !== false);
}

/**
 * @param {Browser} browser
 * @returns {Finding}
 */
function privateWindows(browser) {
  const setting = browser.kind === "Firefox" ? "Run in Private Windows" : "Allow in Incognito";
  const remedy = [
    `${extensionPage(browser)}, and turn on “${setting}”. A child can turn that off again, which shows here. `,
    "A family install switches private windows off for good.",
  ];
  return {
    filtered: { text: "Private windows are filtered." },
    closed: { text: "It is under the family policy, which switches private windows off." },
    open: { text: "Private windows are not filtered, and need no PIN.", remedy },
    unknown: {
      text: "It has not said whether private windows are filtered.",
      remedy: ["Restart that browser, so that it loads the current extension."],
    },
  }[browser.private_windows];
}

/**
 * @param {Browser} browser
 * @returns {Finding[]}
 */
function findingsOf(browser) {
  const { id, connected, last_seen, quiet_seconds, quiet_at, all_sites } = browser;
  const profile = profileNamed(browser.profile);
  const sitesOff = Object.values(profile?.sites ?? {}).filter((level) => level === "off").length;
  return [
    { text: connected ? "Connected now." : `Last seen ${dateAndTime(last_seen)}.` },
    quiet_seconds > 0 && {
      text: `It was open for about ${duration(quiet_seconds)} with no word from the extension, last on ${dateAndTime(quiet_at)}.`,
      remedy: [
        `${extensionPage(browser)}, and see that it is on. If it is gone, `,
        link("browsers", "add it again"),
        ". ",
        button("Dismiss", () => api("DELETE quiet", undefined, { id }), { id: `Dismiss ${id}` }),
      ],
    },
    privateWindows(browser),
    !all_sites && {
      text: "The extension is not allowed on every site.",
      remedy: ["In that browser open memeveil's popup, and press “Allow access to websites”."],
    },
    state.status.paused_profiles.includes(browser.profile) && {
      text: "Its profile is paused.",
      remedy: ["Press Resume, at the top."],
    },
    sitesOff > 0 && { text: `Sites on which its profile is off: ${sitesOff}.` },
  ].filter((finding) => finding !== false);
}

/** @param {Finding[]} findings */
const findingList = (findings) =>
  h(
    "ul",
    "checks",
    findings.map(({ text, remedy }) => h("li", remedy ? "gap" : "", text, remedy && note(...remedy))),
  );

export function protectionCard() {
  const { browsers } = state.settings;
  const isParents = (/** @type {Browser} */ { profile }) =>
    state.status.has_pin && profileNamed(profile)?.trusted;
  const guarded = browsers.filter((browser) => !isParents(browser));
  const findings = [householdGaps(), ...guarded.map(findingsOf)];
  const gaps = findings.flat().filter(({ remedy }) => remedy).length;
  const own = browsers.filter(isParents).map(nameOf);
  return card(
    gaps === 0 ? "No gaps found" : `${gaps === 1 ? "One gap" : `${gaps} gaps`} in the protection`,
    findingList(findings[0]),
    guarded.map((browser, index) =>
      h(
        "div",
        {},
        h("h3", {}, `${nameOf(browser)} · ${titleOf(browser.profile)}`),
        findingList(findings[index + 1]),
      ),
    ),
    own.length > 0 && note(`Yours, and never asked for the PIN: ${own.join(", ")}.`),
    note(
      "Browsers that were never paired, and apps, are not filtered or watched. ",
      link("lock", "What the lock cannot do"),
    ),
  );
}
