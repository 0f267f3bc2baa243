// Whether the page is light or dark around an element, whatever the system prefers.

/** @type {Map<string, {lightness: number, alpha: number}>} */
const colours = new Map();
const MOST_COLOURS = 500;

/** @param {string} colour In any of CSS's notations, which only painting it reads. */
function measureColour(colour) {
  let found = colours.get(colour);
  if (!found) {
    const context = blankCanvas(1, 1);
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    const { data } = context.getImageData(0, 0, 1, 1);
    found = { lightness: (0.3 * data[0] + 0.6 * data[1] + 0.1 * data[2]) / 255, alpha: data[3] / 255 };
    if (colours.size >= MOST_COLOURS) colours.clear();
    colours.set(colour, found);
  }
  return found;
}

/**
 * @param {Element} element
 * @returns {"light" | "dark"}
 */
function toneAround(element) {
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const { lightness, alpha } = measureColour(getComputedStyle(outer).backgroundColor);
    if (alpha > 0.5) return lightness < 0.5 ? "dark" : "light";
  }
  // With no colour behind it, as in a clear frame, light text means a dark page.
  const { color } = getComputedStyle(document.body ?? element);
  return measureColour(color).lightness > 0.5 ? "dark" : "light";
}
