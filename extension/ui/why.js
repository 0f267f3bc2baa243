import { byId, create, send } from "./panel.js";

byId("close").onclick = () => window.close();
document.onkeydown = ({ key }) => void (key === "Escape" && window.close());

try {
  render(await send({ type: "reasons", token: location.hash.slice(1) }));
} catch (error) {
  byId("verdict").textContent = "No explanation";
  byId("error").textContent = /** @type {Error} */ (error).message;
}

/** @param {{label: string, image: string, caption: string, words: string[], regions: number[][]}} reasons */
function render({ label, image, caption, words, regions }) {
  byId("verdict").textContent = label ? `Reason: ${label}` : "This image is no longer blocked";
  byId("image").setAttribute("src", image);
  byId("picture").append(...regions.map(outline));
  byId("figure").hidden = false;
  byId("legend").hidden = regions.length === 0;
  byId("text").hidden = !caption;
  byId("caption").textContent = caption;
  byId("words-title").hidden = words.length === 0;
  byId("words").append(...words.map((word) => create("li", { textContent: word })));
}

/** @param {number[]} region */
function outline([left, top, right, bottom]) {
  const box = create("span");
  box.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
  return box;
}
