// Paired browsers, and adding one.

import { api } from "./api.js";
import { card, copyable, danger, form, note, select } from "./controls.js";
import { h } from "./dom.js";
import { expectations, profileChoices } from "./profiles.js";
import { profileNamed, state } from "./state.js";
import { dateAndTime } from "./words.js";

/** @type {{code: string, steps: string[], known: number} | null} */
let invitation = null;
const wanted = {
  browser: navigator.userAgent.includes("Firefox") ? "firefox" : "chromium",
  profile: "adult",
};

export function forgetInvitation() {
  invitation = null;
}

/** @type {import("./main.js").View} */
export const browsersView = {
  title: "Browsers",
  forget: forgetInvitation,
  draw() {
    const { browsers } = state.settings;
    const headings = ["Browser", "Profile", "Last connected", "Access"].map((text) => h("th", {}, text));
    const table = h("table", {}, h("tr", {}, headings), browsers.map(browserRow));
    const limited = new Set(browsers.map(({ profile }) => profile).filter((name) => name !== "adult"));
    return [
      card(
        "Paired",
        browsers.length > 0 ? table : note("No browser is paired yet."),
        [...limited].map((name) => expectations(profileNamed(name))),
      ),
      card("Add a browser", addBrowser()),
    ];
  },
};

/**
 * @param {import("./state.js").Settings["browsers"][0]} browser
 * @param {number} index
 */
function browserRow({ id, name, profile, connected, last_seen }, index) {
  const which = `${name}, number ${index + 1}`;
  const cells = [
    name,
    select(`Profile of ${which}`, profileChoices(), profile, (profile) =>
      api("PATCH browser", { id, profile }),
    ),
    connected ? h("span", "good", "Connected now") : dateAndTime(last_seen),
    danger(
      "Revoke",
      `Revoke ${name}? It will veil every image until it is paired again.`,
      () => api("DELETE browser", undefined, { id }),
      { id: `Revoke ${which}`, ariaLabel: `Revoke ${which}` },
    ),
  ];
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

export function addBrowser() {
  if (invitation && state.settings.browsers.length > invitation.known) forgetInvitation();
  const choose = (/** @type {keyof typeof wanted} */ key) => (/** @type {string} */ value) => {
    wanted[key] = value;
    forgetInvitation();
    state.draw();
  };
  const invite = async () => {
    invitation = { ...(await api("POST browser", wanted)), known: state.settings.browsers.length };
    state.draw();
  };
  /** @type {[string, string][]} */
  const kinds = [
    ["chromium", "Chrome, Chromium, Edge or Brave"],
    ["firefox", "Firefox"],
  ];
  return [
    form(
      "Show me how",
      invite,
      h("label", "field", "Browser", select("Browser", kinds, wanted.browser, choose("browser"))),
      h(
        "label",
        "field",
        "Who uses it",
        select("Who uses it", profileChoices(), wanted.profile, choose("profile")),
      ),
    ),
    wanted.profile !== "adult" && expectations(profileNamed(wanted.profile)),
    ...(invitation
      ? [
          h(
            "ol",
            { id: "loading-steps" },
            invitation.steps.map((text) => h("li", {}, text)),
          ),
          wanted.browser === "firefox" && note("Firefox drops an unsigned add-on each time that it closes."),
          note(
            "If the extension is there already, enter this code in its options. It works once, within a day.",
          ),
          copyable(invitation.code),
        ]
      : []),
  ];
}
