import { byId, watch } from "./panel.js";

const command = watch(-1, render);

/** @type {HTMLInputElement} */
const code = byId("code");
/** @type {boolean | undefined} */
let wasPaired;

byId("settings").onclick = () => command({ type: "settings" });
byId("pair").onsubmit = async (event) => {
  event.preventDefault();
  if (await command({ type: "pair", code: code.value })) code.value = "";
};

/** @param {import("./panel.js").Overview} overview */
function render({ phase, canSet }) {
  const paired = phase !== "unpaired" && phase !== "refused";
  if (paired !== wasPaired) byId("pairing").toggleAttribute("open", !paired);
  wasPaired = paired;
  byId("pairing-title").textContent = phase === "unpaired" ? "Pair this browser" : "Pair again";
  byId("settings").hidden = !canSet;
}
