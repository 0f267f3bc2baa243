import { LEVELS, byId, create, watch } from "./panel.js";

const command = watch(-1, render);
const set = (/** @type {object} */ changes) => command({ type: "set", changes });
const levelOptions = () => LEVELS.map(({ text, value }) => new Option(text, value));

/** @type {HTMLInputElement} */
const code = byId("code");
/** @type {HTMLInputElement} */
const newSite = byId("new-site");
/** @type {HTMLInputElement} */
const newTopic = byId("new-topic");
/** @type {HTMLSelectElement} */
const newLevel = byId("new-level");
/** @type {NodeListOf<HTMLInputElement>} */
const radios = document.querySelectorAll("input[type=radio]");
/** @type {boolean | undefined} */
let wasPaired;
/** @type {string[]} */
let topics = [];

newLevel.append(...levelOptions());
for (const radio of radios) radio.onchange = () => set({ [radio.name]: radio.value });

byId("pair").onsubmit = async (event) => {
  event.preventDefault();
  if (await command({ type: "pair", code: code.value })) code.value = "";
};

byId("add-topic").onsubmit = async (event) => {
  event.preventDefault();
  if (await set({ topics: [...topics, newTopic.value] })) newTopic.value = "";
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

  topics = policy.topics ?? [];
  fillList(byId("topics"), topics.map(topicRow), newTopic);
  fillList(byId("sites"), Object.entries(policy.sites).sort().map(siteRow), newSite);
}

/**
 * @param {HTMLElement} list
 * @param {HTMLElement[]} rows
 * @param {HTMLElement} fallback Takes the focus if the row that had it is gone.
 */
function fillList(list, rows, fallback) {
  const focused = list.contains(document.activeElement) ? document.activeElement?.id : null;
  list.replaceChildren(...rows);
  if (focused) (byId(focused) ?? fallback).focus();
}

/** @param {string} topic */
function topicRow(topic) {
  return row(`topic-${topic}`, topic, () => set({ topics: topics.filter((other) => other !== topic) }));
}

/** @param {[string, string]} rule */
function siteRow([site, level]) {
  const select = document.createElement("select");
  select.append(...levelOptions());
  Object.assign(select, { id: `level-${site}`, value: level, ariaLabel: `Strictness for ${site}` });
  select.onchange = () => set({ sites: { [site]: select.value } });
  return row(`site-${site}`, site, () => set({ sites: { [site]: null } }), select);
}

/**
 * @param {string} id
 * @param {string} name
 * @param {() => void} remove
 * @param {HTMLElement[]} controls
 */
function row(id, name, remove, ...controls) {
  const button = create("button", { id: `remove-${id}`, textContent: "Remove", ariaLabel: `Remove ${name}` });
  button.onclick = remove;
  const item = create("li", { className: "row" });
  item.append(create("span", { textContent: name }), ...controls, button);
  return item;
}
