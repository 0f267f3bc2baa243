// What the user can do about a picture.

/** @typedef {{text: string, run: () => unknown}} Action */

/** @type {Record<string, string>} */
const APOLOGIES = {
  locked: "That needs the PIN.",
  declined: "It has been decided that this image stays blocked.",
  too_many: "Too many requests are waiting for an answer.",
  private: "Nothing is saved from a private window.",
  gone: "memeveil is not running.",
  not_saved: "memeveil could not save that.",
  unreadable: "This image could not be read.",
};

/** @param {unknown} error */
const apologyFor = (error) => APOLOGIES[codeOf(error)] ?? "That did not work.";

/**
 * @param {Picture} picture
 * @param {"fine" | "harmful"} label
 */
const correct = (picture, label) => picture.ask((material) => ({ type: "correct", material, label }));

/**
 * @param {Picture} picture
 * @returns {{title: string, detail: string, actions: Action[]}}
 */
function describe(picture) {
  const { state, verdict } = picture;
  const problem = verdict ? null : (mode.outage ?? picture.problem);
  const words = { title: verdict?.label || "Not checked", detail: problem?.reason ?? "" };
  /** @type {Action[]} */
  const actions = [];
  if (verdict?.offersHelp && state !== "revealed")
    actions.push({ text: "Find help", run: () => backgroundPort.request({ type: "find-help" }) });
  const isShut = mode.locked && (state === "blocked" || state === "unchecked");
  // Only the daemon can check the PIN.
  if (isShut && !mode.epoch) return { ...words, actions };
  if (isShut && verdict && !mode.private)
    actions.push({ text: "Ask to unblock", run: () => askToUnblock(picture) });
  if (state !== "labelled")
    actions.push({ text: state === "revealed" ? "Cover" : "Reveal", run: () => toggle(picture) });
  if (verdict && mode.epoch && !isShut) {
    actions.push({ text: "Why?", run: () => picture.ask((material) => ({ type: "explain", material })) });
    if (!mode.private) actions.push({ text: "This is fine", run: () => correct(picture, "fine") });
  }
  if (problem?.remedy === "show-unchecked") {
    actions.push({ text: "Show all for now", run: () => backgroundPort.request({ type: "show-unchecked" }) });
  } else if (problem?.remedy === "show-unread" && !mode.private) {
    actions.push({ text: "Always show these", run: () => backgroundPort.request({ type: "show-unread" }) });
  } else if (problem?.remedy === "allow-site" && !mode.private && location.protocol !== "file:") {
    actions.push({ text: "Allow this site", run: () => backgroundPort.request({ type: "allow-site" }) });
  } else if (problem?.remedy === "retry") {
    actions.push({ text: "Try again", run: () => retry(picture) });
  }
  return { ...words, actions };
}

/** @param {Picture} picture */
async function toggle(picture) {
  const revealed = !picture.revealed;
  if (revealed && mode.locked) await backgroundPort.request({ type: "reveal" });
  picture.revealed = revealed;
  picture.changed();
}

/** @param {Picture} picture */
async function askToUnblock(picture) {
  await picture.ask((material) => ({ type: "ask", material }));
  overlay.say("Asked. It will show here if the answer is yes.");
}

/** @param {Picture} picture */
function retry(picture) {
  Object.assign(picture, { asked: false, problem: null });
  picture.changed();
}

/**
 * The context menu's "Block this image".
 * @param {string} url
 */
async function blockImage(url) {
  const picture = Picture.live.get(url);
  if (!mode.filtering) return overlay.say("memeveil is paused or off here.");
  if (!picture) return overlay.say("memeveil leaves icons, map tiles and video players alone.");
  try {
    await correct(picture, "harmful");
    picture.revealed = false;
    picture.changed();
    overlay.say("Blocked. Copies of this image will be too.");
  } catch (error) {
    overlay.say(apologyFor(error));
  }
}
