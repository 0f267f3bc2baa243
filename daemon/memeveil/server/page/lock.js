// Setting the PIN, and asking for it.

import { api } from "./api.js";
import { button, card, copyable, danger, field, form, note, row } from "./controls.js";
import { h } from "./dom.js";
import { state } from "./state.js";

let recoveryCode = "";

// "one-time-code" keeps a browser from offering to save it, for the child to fill in later.
const pinField = (/** @type {string} */ label, autofocus = false) =>
  field(label, { type: "password", autocomplete: "one-time-code", minLength: 4, maxLength: 64, autofocus });

const newPinFields = () => [pinField("New PIN"), pinField("The same again")];

/**
 * @param {string} route
 * @param {string} pin
 * @param {string} again
 * @param {string} [code]
 */
async function choosePin(route, pin, again, code) {
  if (pin !== again) throw new Error("The two PINs differ.");
  recoveryCode = await api(route, { pin, code });
  location.hash = "lock";
  state.draw();
}

/** @type {import("./main.js").View} */
export const unlockView = {
  title: "Locked",
  draw: () => [
    card(
      "Enter the PIN",
      form("Unlock", (pin) => api("POST unlock", { pin }), pinField("PIN", true)),
      note("The page locks again five minutes after your last change."),
    ),
    h(
      "details",
      "card",
      h("summary", {}, "I forgot the PIN"),
      form(
        "Set a new PIN",
        (code, pin, again) => choosePin("POST recover", pin, again, code),
        field("Recovery code"),
        ...newPinFields(),
      ),
    ),
  ],
};

/** @type {import("./main.js").View} */
export const lockView = {
  title: "Parental lock",
  shows: () => state.status.has_pin,
  forget: () => (recoveryCode = ""),
  draw() {
    const { has_pin } = state.status;
    const kept = () => {
      recoveryCode = "";
      state.draw();
    };
    const gaps = [
      "edits the files of the account that memeveil runs in. A family install, made by an administrator, closes that.",
      "uses another browser, or removes the extension. A policy can pin it only once it is in a store or signed.",
      "opens a page that draws its memes with text and CSS.",
    ];
    return [
      recoveryCode &&
        card(
          "Your recovery code",
          h(
            "p",
            {},
            "Write it down and keep it away from this computer. It is shown only now, and it is the only way back in if you forget the PIN.",
          ),
          copyable(recoveryCode),
          row(button("I have written it down", kept, { className: "primary" })),
        ),
      card(
        has_pin ? "The PIN is on" : "Set a PIN",
        h(
          "p",
          {},
          "It is needed to reveal an image, pause, quit, correct a verdict, pair a browser, read the log or loosen any setting. A child can ask for an image to be unblocked, and you answer under Review.",
        ),
        form(
          has_pin ? "Change the PIN" : "Set the PIN",
          (pin, again) => choosePin("POST pin", pin, again),
          ...newPinFields(),
        ),
        has_pin &&
          row(
            danger("Remove the PIN", "Remove the PIN? Anyone can then change everything.", () =>
              api("DELETE pin"),
            ),
          ),
      ),
      card(
        "What the lock cannot do",
        h("p", {}, "It does not stop someone who"),
        h(
          "ul",
          {},
          gaps.map((gap) => h("li", {}, gap)),
        ),
        note(
          "A browser that has stopped connecting shows under ",
          h("a", { href: "#browsers" }, "Browsers"),
          ".",
        ),
      ),
    ];
  },
};
