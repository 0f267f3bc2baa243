// A moderator's page: a report on an archive, tuning, and tokens for bots.

import { ApiError, api } from "./api.js";
import { reportCard } from "./archive-report.js";
import { card, copyable, danger, field, form, note } from "./controls.js";
import { h } from "./dom.js";
import { profilePicker } from "./profiles.js";
import { chosenProfile, loadSettings, state } from "./state.js";
import { loadProposal, tuningCard } from "./tuning.js";

/** @type {{token: string, hash: string} | null} The token that was just made. */
let made = null;

/** @type {import("./main.js").View} */
export const moderateView = {
  title: "Moderate",
  load: loadProposal,
  forget: () => (made = null),
  draw: (proposal) => [profilePicker(), reportCard(), tuningCard(proposal), tokensCard()],
};

/** @param {string} name */
async function makeToken(name) {
  const answer = await api("POST token", { name }).catch((error) => {
    if (!(error instanceof ApiError && error.code === "in_use")) throw error;
    return confirm(`${error.message} Replace it?`) && api("POST token", { name, replace: true });
  });
  if (!answer) return;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(answer)));
  made = { token: answer, hash: Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") };
  await loadSettings();
  state.draw();
}

function tokensCard() {
  const { tokens } = state.settings;
  const call = `curl -H "Authorization: Bearer $TOKEN" --data-binary @meme.png "${location.origin}/api/judge?profile=${encodeURIComponent(chosenProfile().name)}"`;
  const revoke = (/** @type {string} */ name) =>
    danger("Revoke", `Revoke the token of ${name}?`, () => api("DELETE token", undefined, { name }), {
      id: `Revoke ${name}`,
      ariaLabel: `Revoke ${name}`,
    });
  return card(
    "Bots",
    note("With a token, a program on this computer can have images judged. It can do nothing else."),
    h(
      "ul",
      "rows",
      Object.keys(tokens).map((name) => h("li", "row", h("span", "grow", name), revoke(name))),
    ),
    form("Make a token", makeToken, field("The bot's name", { maxLength: 40 })),
    made &&
      Object.values(tokens).includes(made.hash) && [
        note("The token is shown only now."),
        copyable(made.token),
        h("code", {}, call),
      ],
  );
}
