// What the user can do about a picture.

/** @typedef {{text: string, run: () => unknown, isLasting?: boolean}} Action A lasting one shows at all times. */

/** @type {Record<string, string>} */
const APOLOGIES = {
  locked: "That needs the PIN.",
  declined: "It has been decided that this image stays blocked.",
  too_many: "Too many requests are waiting for an answer.",
  private: "Nothing is saved from a private window.",
  gone: "memeveil is not running.",
  not_saved: "memeveil could not save that.",
  not_found: "That can no longer be undone.",
  unreadable: "This image could not be read.",
};

/** @param {unknown} error */
const apologyFor = (error) => APOLOGIES[codeOf(error)] ?? "That did not work.";

/**
 * @param {Picture} picture
 * @param {"fine" | "harmful"} label
 */
async function correct(picture, label) {
  const correction = await picture.ask((material) => ({ type: "correct", material, label }));
  const settle = (/** @type {boolean} */ isExcused) => {
    if (picture instanceof Clip) picture.isExcused = isExcused;
    picture.revealed = false;
    picture.changed();
  };
  // Covering a revealed image that has just been called fine would make it blink.
  if (label === "harmful" || picture instanceof Clip) settle(label === "fine");
  async function undo() {
    await backgroundPort.request({ type: "undo", correction });
    settle(false);
    controls.say("Undone.");
  }
  const done = label === "fine" ? "Marked as fine." : "Blocked.";
  controls.say(`${done} Copies of it will be too.`, { text: "Undo", run: undo });
}

/**
 * @param {Picture} picture
 * @returns {{title: string, detail: string, actions: Action[]}}
 */
function describe(picture) {
  const { state, finding } = picture;
  const verdict = finding === "unchecked" || mode.coversAll ? null : picture.verdict;
  const problem = finding === "unchecked" ? (mode.outage ?? picture.problem) : null;
  const isRequested =
    problem?.remedy === "show-unreadable" ? mode.unreadable === "asked" : picture.isRequested;
  const words = {
    title: verdict?.label || (mode.coversAll ? "Covered on this site" : "Not checked"),
    detail: problem?.reason ?? "",
  };
  if (isRequested && isVeiled(state)) words.title += " · Asked";
  /** @type {Action[]} */
  const actions = [];
  if (verdict?.offersHelp && state !== "revealed")
    actions.push({
      text: "Find help",
      run: () => backgroundPort.request({ type: "find-help" }),
      isLasting: true,
    });
  const isShut = mode.locked && (state === "blocked" || state === "unchecked");
  // Only the daemon can check the PIN.
  if (isShut && !mode.epoch) return { ...words, actions };
  if (isShut && verdict && !mode.private && !isRequested)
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
  } else if (problem?.remedy === "show-unreadable" && !mode.private && location.protocol !== "file:") {
    const set = (/** @type {"show" | "asked"} */ state) => () =>
      backgroundPort.request({ type: "show-unreadable", state });
    if (mode.locked && !isRequested) actions.unshift({ text: "Ask to show these", run: set("asked") });
    actions.push({ text: "Show these on this site", run: set("show") });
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
  picture.isRequested = true;
  picture.changed();
  controls.say("Asked. It will show here if the answer is yes.");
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
  if (!mode.filtering) return controls.say("memeveil is paused or off here.");
  if (!picture) return controls.say("memeveil leaves icons, map tiles and calls alone.");
  try {
    await correct(picture, "harmful");
  } catch (error) {
    controls.say(apologyFor(error));
  }
}
