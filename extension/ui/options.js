import { LEVELS, byId, watch } from "./panel.js";

const command = watch(-1, render);
const set = (/** @type {object} */ changes) => command({ type: "set", changes });
const levelOptions = () => LEVELS.map(({ text, value }) => new Option(text, value));

/** @type {HTMLInputElement} */
const code = byId("code");
/** @type {HTMLInputElement} */
const newSite = byId("new-site");
/** @type {HTMLSelectElement} */
const newLevel = byId("new-level");
/** @type {NodeListOf<HTMLInputElement>} */
const radios = document.querySelectorAll("input[type=radio]");
/** @type {boolean | undefined} */
let wasPaired;

newLevel.append(...levelOptions());
for (const radio of radios) radio.onchange = () => set({ [radio.name]: radio.value });

byId("pair").onsubmit = async (event) => {
  event.preventDefault();
  if (await command({ type: "pair", code: code.value })) code.value = "";
};

newSite.oninput = () => newSite.setCustomValidity("");
byId("add-site").onsubmit = async (event) => {
  event.preventDefault();
  const site = hostOf(newSite.value.trim());
  if (!site) {
    newSite.setCustomValidity("Enter a site's name, such as example.org.");
    newSite.reportValidity();
  } else if (await set({ sites: { [site]: newLevel.value } })) {
    newSite.value = "";
  }
};

/** @param {string} text A name or a whole address. */
function hostOf(text) {
  const host = URL.parse(text.includes("://") ? text : `https://${text}`)?.hostname ?? "";
  return /^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(host) ? host : "";
}

/** @param {import("./panel.js").Overview} overview */
function render({ phase, policy, canSet }) {
  const paired = phase !== "unpaired" && phase !== "refused";
  if (paired !== wasPaired) byId("pairing").toggleAttribute("open", !paired);
  wasPaired = paired;
  byId("pairing-title").textContent = phase === "unpaired" ? "Pair this browser" : "Pair again";

  byId("settings").hidden = !policy;
  byId("settings").toggleAttribute("disabled", !canSet);
  if (!policy) return;
  for (const radio of radios) radio.checked = policy[/** @type {"preset"} */ (radio.name)] === radio.value;

  const focused = byId("sites").contains(document.activeElement) ? document.activeElement?.id : null;
  byId("sites").replaceChildren(...Object.entries(policy.sites).sort().map(siteRow));
  if (focused) (byId(focused) ?? newSite).focus();
}

/** @param {[string, string]} rule */
function siteRow([site, level]) {
  const name = Object.assign(document.createElement("span"), { textContent: site });
  const select = document.createElement("select");
  select.append(...levelOptions());
  Object.assign(select, { id: `level-${site}`, value: level, ariaLabel: `Strictness for ${site}` });
  select.onchange = () => set({ sites: { [site]: select.value } });
  const remove = document.createElement("button");
  Object.assign(remove, {
    id: `remove-${site}`,
    textContent: "Remove",
    ariaLabel: `Remove the rule for ${site}`,
  });
  remove.onclick = () => set({ sites: { [site]: null } });
  const row = Object.assign(document.createElement("li"), { className: "row" });
  row.append(name, select, remove);
  return row;
}
