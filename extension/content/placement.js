// Finds where on its image a chip can lie with nothing of the page's over it: no header, menu or dialog.

/** @typedef {{x: number, y: number}} Point */

const CHIP_INSET = 8;
// What lies on an image and is no larger than this, such as a play button, is part of it.
const BADGE_SIDE = 96;

/**
 * @param {DOMRect} box
 * @param {Point} point
 */
const holds = ({ left, right, top, bottom }, { x, y }) => x >= left && x <= right && y >= top && y <= bottom;

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** The place of one surface in the viewport, in one frame. */
class Placement {
  /** @param {Surface} surface */
  constructor({ element, slot, state }) {
    this.element = element;
    this.isWholePage = slot === "background" && paintsWholePage(element);
    this.view = new DOMRect(0, 0, document.documentElement.clientWidth, innerHeight);
    this.box = this.isWholePage ? this.view : element.getBoundingClientRect();
    // The middle belongs to any text there. A revealed meme has its words above and below.
    this.isInCorner = state === "labelled" || (slot !== "content" && hasText(element));
    this.isAtEdge = this.isInCorner || state === "revealed";
  }

  /**
   * @param {Size} size
   * @returns {DOMRect | undefined} A chip may be wider than a small image, but never leaves the viewport.
   */
  fit({ width, height }) {
    const { box, view } = this;
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, view.right)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, view.bottom)];
    /** @type {(from: number, to: number, size: number) => number[]} The middle, the start and the end. */
    const places = (from, to, size) => [
      (from + to - size) / 2,
      ...(to - from > size + 2 * CHIP_INSET ? [from + CHIP_INSET, to - CHIP_INSET - size] : []),
    ];
    const [xs, ys] = [places(left, right, width), places(top, bottom, height)];
    if (this.isAtEdge) xs.reverse();
    if (this.isInCorner) ys.push(/** @type {number} */ (ys.shift()));
    return xs
      .flatMap((x) => ys.map((y) => [clamp(x, 0, view.right - width), clamp(y, 0, view.bottom - height)]))
      .map(([x, y]) => new DOMRect(Math.round(x), Math.round(y), width, height))
      .find((place) => this.#isClear(place));
  }

  /** @param {Point} point */
  isExposedAt({ x, y }) {
    if (this.isWholePage) return true;
    let target = this.element;
    while (target.parentElement && getComputedStyle(target).pointerEvents === "none")
      target = target.parentElement;
    const stack = /** @type {Document} */ (target.getRootNode()).elementsFromPoint(x, y);
    const depth = stack.indexOf(target);
    return depth >= 0 && !stack.slice(0, depth).some((above) => this.#hides(above));
  }

  /** @param {DOMRect} place */
  #isClear({ left, right, top, bottom }) {
    const { box } = this;
    // An image's own corners may be rounded.
    const margin = Math.min(box.width, box.height) / 6;
    const [x0, x1] = [left + 1, right - 1].map((x) => clamp(x, box.left + 1, box.right - 1));
    const [y0, y1] = [top + 1, bottom - 1].map((y) => clamp(y, box.top + 1, box.bottom - 1));
    const isInCorner = (/** @type {Point} */ { x, y }) =>
      Math.min(x - box.left, box.right - x) < margin && Math.min(y - box.top, box.bottom - y) < margin;
    const corners = [x0, x1]
      .flatMap((x) => [y0, y1].map((y) => ({ x, y })))
      .filter((point) => !isInCorner(point));
    return [{ x: (x0 + x1) / 2, y: (y0 + y1) / 2 }, ...corners].every((point) => this.isExposedAt(point));
  }

  /** @param {Element} above */
  #hides(above) {
    if (above === controls.carrier || above.contains(this.element) || this.element.contains(above))
      return false;
    const style = getComputedStyle(above);
    const alpha = measureColour(style.backgroundColor).alpha * Number(style.opacity);
    const other = above.getBoundingClientRect();
    const { box } = this;
    const isOnIt =
      holds(box, { x: other.left + CHIP_INSET, y: other.top + CHIP_INSET }) &&
      holds(box, { x: other.right - CHIP_INSET, y: other.bottom - CHIP_INSET });
    // Pages lay clear sheets over their images to catch clicks, and tint them under the pointer.
    if (isOnIt) return alpha > 0.8 && longerSide(other) > BADGE_SIDE && !Surface.all.has(above);
    const isPainted = style.backdropFilter !== "none" || (Surface.all.has(above) && style.opacity !== "0");
    return alpha > 0.1 || isPainted;
  }
}
