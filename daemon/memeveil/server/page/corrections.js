// The images that a profile's user or a parent has marked as fine or harmful.

import { api, fetchFile } from "./api.js";
import { button, card, danger, note, row, veiledPicture } from "./controls.js";
import { download, h, say } from "./dom.js";
import { profilePicker } from "./profiles.js";
import { chosenProfile, state } from "./state.js";
import { counted, dateAndTime } from "./words.js";

/** @typedef {{hash: string, label: "fine" | "harmful", time: number, is_whole: boolean}} Correction */

let pages = 1;
/** @type {Map<string, HTMLElement>} By hash, so that each is fetched once and stays as it was turned. */
const pictures = new Map();

/** @type {import("./main.js").View} */
export const correctionsView = {
  title: "Corrections",
  load: () => api("GET corrections", undefined, { name: chosenProfile().name, pages }),
  forget() {
    pages = 1;
    pictures.clear();
  },
  /** @param {Correction[]} listed */
  draw(listed) {
    const { name, corrections } = chosenProfile();
    const showOlder = () => {
      pages++;
      return state.refresh();
    };
    return [
      profilePicker(),
      card(
        `${counted(corrections, "image")} marked as fine or harmful`,
        note("A mark decides the image and its copies, whatever the model says."),
        corrections > 0 &&
          row(
            button("Export corrections", async () =>
              download(await fetchFile("GET corrections.zip", undefined, { name }), "corrections.zip"),
            ),
            danger("Forget them", "Forget every correction of this profile, with its image?", () =>
              api("DELETE corrections", undefined, { name }),
            ),
          ),
        h(
          "ul",
          "entries",
          listed.map((correction) => correctionItem(name, correction)),
        ),
        listed.length < corrections && button("Show older", showOlder),
      ),
    ];
  },
};

/**
 * @param {string} name The profile's.
 * @param {Correction} correction
 */
function correctionItem(name, { hash, label, time, is_whole }) {
  if (!pictures.has(hash))
    pictures.set(hash, veiledPicture(fetchFile("GET corrected-image", undefined, { name, hash })));
  const takeBack = () =>
    api("DELETE corrections", undefined, { name, hash }).then(() =>
      say("Taken back. The model decides it again."),
    );
  return h(
    "li",
    {},
    pictures.get(hash),
    h(
      "div",
      "grow",
      h("h3", {}, label === "fine" ? "Marked as fine" : "Marked as harmful"),
      note(dateAndTime(time)),
      !is_whole && note("Only a small copy is kept, until a browser meets the image again."),
    ),
    h("div", "answers", button("Take back", takeBack, { id: `Take back ${hash}` })),
  );
}
