// Sums a video's frame up by its coarse colours and its upright strokes, to tell what is new in it.

const OUTLINE_PIXELS = 480 * 270;
// In grey levels. A stroke is new only if it is stark now and was not even faint, so noise does not count.
const STARK = 56;
const FAINT = 24;
// Lettering has strokes of both signs in a cell, and so has another cell close by in its row.
const CELL = 12;
const STROKES_IN_A_CELL = 4;
const LETTER_GAP_CELLS = 3;
// The scene has changed when this many patches of the grid differ by this much in a colour.
const GRID = 12;
const PATCHES = 4;
const PATCH_DIFFERENCE = 32;

/**
 * What is kept of a frame that has been read. A stroke's number is twice its pixel's, plus its sign.
 * @typedef {object} Trace
 * @property {number} width
 * @property {Float32Array} colours
 * @property {Uint8Array} faint One bit for each stroke.
 */

/** @typedef {{trace: Trace, strokes: number[]}} Outline */

/**
 * @param {Blob} file
 * @returns {Promise<Outline>}
 */
export async function outlineOf(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, Math.sqrt(OUTLINE_PIXELS / (bitmap.width * bitmap.height)));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const { data } = context.getImageData(0, 0, width, height);

  const colours = new Float32Array(3 * GRID * GRID);
  const faint = new Uint8Array(Math.ceil((width * height) / 4));
  const strokes = [];
  const share = (GRID * GRID) / (width * height);
  const grey = (/** @type {number} */ at) => (2 * data[at] + 5 * data[at + 1] + data[at + 2]) >> 3;
  for (let y = 0; y < height; y++) {
    const row = GRID * Math.floor((y * GRID) / height);
    for (let x = 1; x < width - 1; x++) {
      const pixel = y * width + x;
      const patch = 3 * (row + Math.floor((x * GRID) / width));
      for (let colour = 0; colour < 3; colour++) colours[patch + colour] += share * data[4 * pixel + colour];
      const step = grey(4 * pixel + 4) - grey(4 * pixel - 4);
      const stroke = 2 * pixel + Number(step < 0);
      if (Math.abs(step) > FAINT) faint[stroke >> 3] |= 1 << (stroke & 7);
      if (Math.abs(step) > STARK) strokes.push(stroke);
    }
  }
  return { trace: { width, colours, faint }, strokes };
}

/**
 * @param {Outline} outline
 * @param {Trace} earlier
 */
export function hasNewLettering({ trace: { width, faint }, strokes }, earlier) {
  // Spare cells part one row from the next.
  const columns = Math.ceil(width / CELL) + LETTER_GAP_CELLS;
  const counts = new Uint8Array(2 * columns * Math.ceil((4 * faint.length) / width / CELL));
  for (const stroke of strokes) {
    if (width === earlier.width && earlier.faint[stroke >> 3] & (1 << (stroke & 7))) continue;
    const pixel = stroke >> 1;
    const cell = columns * Math.floor(pixel / width / CELL) + Math.floor((pixel % width) / CELL);
    counts[2 * cell + (stroke & 1)]++;
  }
  for (let cell = 0, last = -Infinity; 2 * cell < counts.length; cell++) {
    if (Math.min(counts[2 * cell], counts[2 * cell + 1]) < STROKES_IN_A_CELL) continue;
    if (cell - last <= LETTER_GAP_CELLS) return true;
    last = cell;
  }
  return false;
}

/**
 * @param {Outline} outline
 * @param {Trace} earlier
 */
export function hasNewScene({ trace: { colours } }, earlier) {
  const differs = (/** @type {number} */ at) =>
    Math.abs(colours[at] - earlier.colours[at]) > PATCH_DIFFERENCE;
  let patches = 0;
  for (let at = 0; at < colours.length; at += 3)
    patches += Number(differs(at) || differs(at + 1) || differs(at + 2));
  return patches >= PATCHES;
}
