// Paired browsers, and adding one.

import { api } from "./api.js";
import { button, card, copyable, danger, form, note, select } from "./controls.js";
import { h, say } from "./dom.js";
import { expectations, profileChoices } from "./profiles.js";
import { loadSettings, nameOf, profileNamed, state } from "./state.js";
import { dateAndTime } from "./words.js";

/** @type {{id: string, code: string, steps: string[]} | null} */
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
    const table = h("table", "browsers", h("tr", {}, headings), browsers.map(browserRow));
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
 * @param {import("./state.js").Browser} browser
 * @param {number} index
 */
function browserRow(browser, index) {
  const { id, profile, connected, last_seen } = browser;
  const [name, which] = [nameOf(browser), `${browser.name}, number ${index + 1}`];
  const change = (/** @type {object} */ changes) =>
    api("PATCH browser", { id, ...changes }).then(() => say("Saved"));
  const rename = () => {
    const typed = prompt("A name for this browser, such as Sam's laptop", name);
    return typed !== null && change({ name: typed });
  };
  const cells = [
    name,
    select(`Profile of ${which}`, profileChoices(), profile, (profile) => change({ profile })),
    connected ? h("span", "good", "Connected now") : dateAndTime(last_seen),
    h(
      "div",
      "actions",
      button("Rename", rename, { id: `Rename ${which}`, ariaLabel: `Rename ${which}` }),
      danger(
        "Revoke",
        `Revoke ${name}? It will veil every image until it is paired again.`,
        () => api("DELETE browser", undefined, { id }),
        { id: `Revoke ${which}`, ariaLabel: `Revoke ${which}` },
      ),
    ),
  ];
  return h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );
}

export function addBrowser() {
  if (!profileNamed(wanted.profile)) wanted.profile = "adult";
  const choose = (/** @type {keyof typeof wanted} */ key) => (/** @type {string} */ value) => {
    wanted[key] = value;
    forgetInvitation();
    state.draw();
  };
  const invite = async () => {
    invitation = await api("POST browser", wanted);
    await loadSettings();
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
    state.status.has_pin &&
      profileNamed(wanted.profile)?.trusted &&
      h("p", "callout", "Browsers on this profile are never asked for the PIN. Choose another for a child."),
    ...(invitation && state.settings.codes.includes(invitation.id)
      ? [
          h(
            "ol",
            { id: "loading-steps" },
            invitation.steps.map((text) => h("li", {}, text)),
          ),
          wanted.browser === "firefox" && note("Firefox drops an unsigned add-on each time that it closes."),
          note(
            "If the extension is there already, enter this code in its options. It works once, for a day or until a PIN is set.",
          ),
          copyable(invitation.code),
        ]
      : []),
  ];
}
