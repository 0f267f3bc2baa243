// Holds the chips in the browser's top layer, outside the page's layout, and keeps each over its image.

/** @typedef {{x: number, y: number, box: DOMRect, corner: boolean}} Placement */

// Images also move without a scroll or a mutation, as when a font arrives.
const FOLLOW_MS = 250;
const TOAST_MS = 5000;
const CHIP_INSET = 8;
const WITH_CHIP = ["blocked", "unchecked", "revealed", "labelled"];
const CONTAINED_EVENTS = ["click", "auxclick", "dblclick", "keydown", "keyup"].concat(
  ["mouse", "pointer"].flatMap((device) => [`${device}down`, `${device}up`]),
);

const overlay = new (class {
  /** @type {{host: HTMLElement, root: ShadowRoot, toast: HTMLElement} | undefined} */
  #parts;
  /** @type {Map<Surface, Chip>} */
  #chips = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #followTimer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #toastTimer;

  invalidate = () => {
    if (this.#chips.size > 0 || this.#veiled().length > 0) beforePaint(this.#update);
  };

  /** @param {string} text */
  say(text) {
    const { toast } = this.#attach(document.documentElement);
    toast.textContent = text;
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => {
      toast.textContent = "";
      beforePaint(this.#update);
    }, TOAST_MS);
  }

  focusNext() {
    const chips = [...this.#chips.values()];
    const current = chips.findIndex(({ node }) => node.matches(":focus-within"));
    chips[(current + 1) % chips.length]?.focus();
  }

  #veiled() {
    return [...Surface.near].filter(({ priority, worst }) => {
      return priority === VISIBLE && WITH_CHIP.includes(worst?.state ?? "");
    });
  }

  #update = () => {
    // An SVG document cannot show HTML controls.
    if (!isHtml(document.documentElement)) return;
    const placements = this.#place();
    for (const [surface, chip] of this.#chips) {
      if (placements.has(surface)) continue;
      chip.node.remove();
      this.#chips.delete(surface);
    }
    clearTimeout(this.#followTimer);
    if (!document.hidden) this.#followTimer = setTimeout(this.invalidate, FOLLOW_MS);
    if (placements.size === 0) {
      if (!this.#parts?.toast.textContent) this.#parts?.host.remove();
      return;
    }

    // All that is outside a modal dialog is inert and beneath it, so the controls move inside.
    const layers = [...placements.keys()].map(({ element }) => element.closest(":modal, :popover-open"));
    const { host, root } = this.#attach(layers.find(Boolean) ?? document.documentElement);
    const origin = host.getBoundingClientRect();
    for (const [surface, placement] of placements) {
      const chip = this.#chips.get(surface) ?? new Chip();
      this.#chips.set(surface, chip);
      chip.show(/** @type {Picture} */ (surface.worst), placement, origin);
      if (!chip.node.isConnected) root.append(chip.node);
    }
  };

  #place() {
    /** @type {Map<Surface, Placement>} */
    const placements = new Map();
    // Content first: a see-through <img> over a background of the same picture gets one chip.
    const surfaces = this.#veiled().sort(
      (a, b) => Number(b.slot === "content") - Number(a.slot === "content"),
    );
    for (const surface of surfaces) {
      const placement = placeChip(surface, this.#parts?.host);
      if (!placement) continue;
      const isTwin = (/** @type {[Surface, Placement]} */ [other, { box }]) =>
        other.worst === surface.worst &&
        Math.hypot(box.x - placement.box.x, box.y - placement.box.y) < CHIP_INSET;
      if (![...placements].some(isTwin)) placements.set(surface, placement);
    }
    return placements;
  }

  /** @param {Element} parent */
  #attach(parent) {
    this.#parts ??= this.#build();
    const { host } = this.#parts;
    if (host.parentNode !== parent) parent.append(host);
    if (!host.matches(":popover-open")) host.showPopover();
    return this.#parts;
  }

  #build() {
    const host = Object.assign(document.createElement("memeveil-controls"), {
      hidden: true,
      popover: "manual",
    });
    const root = host.attachShadow({ mode: "closed" });
    const toast = Object.assign(createElement("div", "toast"), { role: "status" });
    root.append(Object.assign(document.createElement("style"), { textContent: CHIP_STYLE }), toast);
    // To the page, a click here would be a click outside its lightbox or menu.
    for (const type of CONTAINED_EVENTS) {
      root.addEventListener(type, (event) => {
        if (!("key" in event) || event.key === "Enter" || event.key === " ") event.stopPropagation();
      });
    }
    for (const type of ["pointerover", "focusin"]) root.addEventListener(type, this.invalidate);
    return { host, root, toast };
  }
})();

/**
 * Finds a point of the image that is really on screen, and not under a header or a dialog.
 * @param {Surface} surface
 * @param {Element | undefined} controls
 * @returns {Placement | undefined}
 */
function placeChip({ element, slot, worst }, controls) {
  if (!element.checkVisibility({ visibilityProperty: true })) return undefined;
  const wholePage = slot === "background" && paintsWholePage(element);
  const { clientWidth } = document.documentElement;
  const box = wholePage ? new DOMRect(0, 0, clientWidth, innerHeight) : element.getBoundingClientRect();
  // The middle belongs to any text or play button there. A revealed meme has its words above and below.
  const corner =
    worst?.state === "labelled" ||
    element.matches("video[controls]") ||
    (slot !== "content" && hasText(element));
  const atEdge = corner || worst?.state === "revealed";
  const left = Math.max(box.left, 0);
  const right = Math.min(box.right, clientWidth);
  const x = atEdge ? right - CHIP_INSET : (left + right) / 2;
  const margin = Math.min(ROOMY.height, box.height) / 2;
  const heights = corner
    ? [box.top + CHIP_INSET, box.bottom - margin, CHIP_INSET]
    : [box.top + box.height / 2, box.top + margin, box.bottom - margin, innerHeight / 2];
  const y = heights.find(
    (y) => y >= box.top && y <= box.bottom && (wholePage || isExposed(element, x, y, controls)),
  );
  return y === undefined ? undefined : { x, y, box, corner };
}

/**
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 * @param {Element | undefined} controls
 */
function isExposed(element, x, y, controls) {
  let target = element;
  while (target.parentElement && getComputedStyle(target).pointerEvents === "none")
    target = target.parentElement;
  const stack = /** @type {Document} */ (target.getRootNode()).elementsFromPoint(x, y);
  const depth = stack.indexOf(target);
  // Pages lay clear sheets over their images to catch clicks. Only a painted one hides anything.
  const hides = (/** @type {Element} */ above) =>
    above !== controls &&
    !above.contains(element) &&
    !/^rgba.*, 0(\.[0-4]\d*)?\)$/.test(getComputedStyle(above).backgroundColor) &&
    !Surface.all.has(above);
  return depth >= 0 && !stack.slice(0, depth).some(hides);
}

/** @param {Element} element */
function hasText(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (texts.currentNode.nodeValue?.trim()) return true;
  return false;
}
