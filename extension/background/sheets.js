// Reads the rules that may show a picture from a style sheet of another origin, which a page cannot.

import { download } from "./download.js";
import { RecentMap } from "./recent-map.js";

const MAX_SHEET_BYTES = 4 * 1024 * 1024;

/** @type {RecentMap<string, string>} */
const known = new RecentMap(200);

/**
 * @param {string} url
 * @param {import("./download.js").Asker} asker
 * @param {AbortSignal} signal
 * @returns {Promise<string>} Those rules, out of any blocks that they were nested in.
 */
export async function pictureRulesOf(url, asker, signal) {
  const key = `${asker.top.origin} ${url}`;
  if (!known.has(key)) {
    const text = await (await download(url, asker, signal, MAX_SHEET_BYTES)).text();
    const pieces = text.replace(/\/\*.*?\*\//gs, "").split("{");
    const rules = pieces.slice(1).map((piece, index) => {
      const [selector, body] = [pieces[index].split(/[;}]/).at(-1) ?? "", piece.split("}")[0]];
      const showsPicture =
        !selector.includes("@") && /url\(|image-set\(|image(-source)?:\s*var\(/i.test(body);
      return showsPicture ? `${selector.replaceAll("&", ":is(*)")}{--picture:url(x)}` : "";
    });
    known.set(key, rules.join(""));
  }
  return known.get(key) ?? "";
}
