// What the user can do about a picture.

/** @typedef {{text: string, run: () => unknown}} Action */

/** @type {Record<string, string>} */
const APOLOGIES = {
  locked: "This profile is locked.",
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
  if (mode.locked) return { ...words, actions: [] };

  const toggle = () => {
    picture.revealed = !picture.revealed;
    picture.changed();
  };
  /** @type {Action[]} */
  const actions = [{ text: state === "revealed" ? "Cover" : "Reveal", run: toggle }];
  if (verdict && mode.epoch) {
    actions.push({ text: "Why?", run: () => picture.ask((material) => ({ type: "explain", material })) });
    if (!mode.private) actions.push({ text: "This is fine", run: () => correct(picture, "fine") });
  }
  if (problem?.remedy === "show-unchecked") {
    actions.push({ text: "Show all for now", run: () => backgroundPort.request({ type: "show-unchecked" }) });
  } else if (problem?.remedy === "allow-site" && !mode.private && location.protocol !== "file:") {
    actions.push({ text: "Allow this site", run: () => backgroundPort.request({ type: "allow-site" }) });
  } else if (problem?.remedy === "retry") {
    actions.push({ text: "Try again", run: () => retry(picture) });
  }
  return { ...words, actions };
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
