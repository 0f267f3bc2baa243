import { byId, watch } from "./panel.js";

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const command = watch(tab?.id ?? -1, render);

/** @type {HTMLSelectElement} */
const level = byId("level");
level.append(
  ...["", "Off", "Relaxed", "Balanced", "Strict"].map((text) => new Option(text, text.toLowerCase())),
);

byId("settings").onclick = () => command({ type: "settings" });
byId("pair").onclick = () => chrome.runtime.openOptionsPage();
byId("show-unchecked").onclick = () => command({ type: "show-unchecked" });

/** @param {import("./panel.js").Overview} overview */
function render({ phase, policy, page, canSet, canShowUnchecked }) {
  byId("pair").hidden = phase !== "unpaired" && phase !== "refused";
  byId("show-unchecked").hidden = !canShowUnchecked;

  byId("counts").hidden = !page;
  for (const [name, count] of Object.entries(page?.counts ?? {})) byId(name).textContent = String(count);

  byId("site-row").hidden = !page?.site || !policy;
  if (page && policy) {
    byId("site").textContent = page.site;
    level.options[0].text = `Default (${page.inherited ?? policy.preset})`;
    level.value = Object.hasOwn(policy.sites, page.site) ? policy.sites[page.site] : "";
    // A rule would leave the site's name on disk.
    level.disabled = !canSet || page.private;
    level.onchange = () => command({ type: "set", changes: { sites: { [page.site]: level.value || null } } });
  }

  const pause = byId("pause");
  pause.hidden = !canSet;
  pause.textContent = policy?.paused ? "Resume" : "Pause everywhere";
  pause.classList.toggle("primary", Boolean(policy?.paused));
  pause.onclick = () => command({ type: "set", changes: { paused: !policy?.paused } });
}
