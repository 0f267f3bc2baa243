// A place where an element shows pictures, and the mark on it that the style sheet turns into a veil.

/** @typedef {"content" | "background" | "before" | "after"} Slot */

/** @type {Record<Slot, {mark: string, pseudo: string | null}>} */
const SLOTS = {
  content: { mark: "data-memeveil", pseudo: null },
  background: { mark: "data-memeveil-background", pseudo: null },
  before: { mark: "data-memeveil-before", pseudo: "::before" },
  after: { mark: "data-memeveil-after", pseudo: "::after" },
};

/** @type {State[]} Of a surface's pictures, the one latest in this list decides. */
const SEVERITY = ["shown", "labelled", "revealed", "waiting", "unchecked", "blocked", "hidden"];

class Surface {
  /** @type {Map<Element, Surface[]>} */
  static all = new Map();
  /** @type {Set<Surface>} Those on or near the screen that have not passed. */
  static near = new Set();
  static onSettled = () => {};
  /** @type {Set<Surface>} */
  static #invalid = new Set();
  /** @type {Set<Element>} */
  static #unobserved = new Set();
  /** @type {WeakSet<Element>} */
  static #sized = new WeakSet();
  /** @type {WeakMap<Element, boolean[]>} Whether it is visible, and whether it is near. */
  static #within = new WeakMap();

  static #sizes = new ResizeObserver((entries) => {
    for (const { target } of entries) Surface.at(target).forEach((surface) => Surface.#invalid.add(surface));
    Surface.settle();
  });
  static #distances = ["0px", "150% 50%"].map((margin, priority) => {
    const options = { root: window === top ? null : document, rootMargin: margin, scrollMargin: margin };
    return new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          const within = Surface.#within.get(target);
          if (within) within[priority] = isIntersecting || paintsWholePage(target);
          Surface.#updateNear(target);
        }
        Surface.onSettled();
      },
      priority === VISIBLE ? {} : options,
    );
  });

  /** @type {Picture[]} */
  pictures = [];
  /** @type {Picture[]} */
  #held = [];
  /** @type {string | null} What the mark should say. Anything else is the page's doing. */
  mark = null;

  /**
   * @param {Element} element
   * @param {Slot} slot
   */
  constructor(element, slot) {
    this.element = element;
    this.slot = slot;
  }

  /** @param {Element} element */
  static at(element) {
    return Surface.all.get(element) ?? [];
  }

  /**
   * Starts or stops following one slot of an element.
   * @param {Element} element
   * @param {Slot} slot
   * @param {boolean} showsPicture
   */
  static follow(element, slot, showsPicture) {
    const known = Surface.at(element).find((surface) => surface.slot === slot);
    if (showsPicture) return (known ?? Surface.#create(element, slot)).invalidate();
    if (known) known.#drop();
    // A mark with no surface was cloned from another element.
    element.removeAttribute(SLOTS[slot].mark);
  }

  /** @param {(element: Element) => boolean} isGone */
  static dropAll(isGone) {
    for (const [element, surfaces] of Surface.all) {
      if (isGone(element)) surfaces.forEach((surface) => surface.#drop());
    }
    beforePaint(Surface.settle);
  }

  static invalidateAll() {
    for (const surfaces of Surface.all.values()) surfaces.forEach((surface) => surface.invalidate());
  }

  /** Reads every changed surface before marking any, so that the browser computes styles once. */
  static settle() {
    const surfaces = [...Surface.#invalid];
    Surface.#invalid.clear();
    const released = surfaces.flatMap((surface) => surface.#read());
    for (const picture of released) if (picture.surfaces.size === 0) picture.retire();
    for (const surface of surfaces) {
      surface.#write();
      Surface.watch(surface.element);
    }
    Surface.onSettled();
  }

  /**
   * @param {Element} element
   * @param {Slot} slot
   */
  static #create(element, slot) {
    const surface = new Surface(element, slot);
    Surface.all.set(element, [...Surface.at(element), surface]);
    return surface;
  }

  /**
   * Each observation costs time in every frame, so an element is watched only while that can matter:
   * its distance until it has passed, and its size too while it is exempt or not laid out.
   * @param {Element} element
   */
  static watch(element) {
    const surfaces = Surface.at(element);
    const unsettled = surfaces.filter(({ pictures }) => pictures.some((picture) => !picture.passed));
    const judgeable = unsettled.some(({ pictures }) => pictures.some(({ kind }) => kind !== "loading"));
    if (judgeable !== Surface.#within.has(element)) {
      for (const observer of Surface.#distances) observer[judgeable ? "observe" : "unobserve"](element);
      if (judgeable) Surface.#within.set(element, [paintsWholePage(element), false]);
      else Surface.#within.delete(element);
    }
    Surface.#updateNear(element);

    // With sizes="auto", a change of size picks another source.
    const autoSized = surfaces.length > 0 && element.matches('[sizes^="auto" i]');
    const sized = autoSized || unsettled.length > 0 || surfaces.some(({ pictures }) => pictures.length === 0);
    if (!sized) {
      Surface.#sizes.unobserve(element);
      Surface.#sized.delete(element);
      Surface.#unobserved.delete(element);
    } else if (!Surface.#sized.has(element)) {
      // Observing from inside a resize callback would raise a "loop" error in the page.
      if (Surface.#unobserved.size === 0) window.requestAnimationFrame(Surface.#observeSizes);
      Surface.#sized.add(element);
      Surface.#unobserved.add(element);
    }
  }

  /** @param {Element} element */
  static #updateNear(element) {
    for (const surface of Surface.at(element))
      Surface.near[surface.priority === FAR ? "delete" : "add"](surface);
  }

  static #observeSizes() {
    for (const element of Surface.#unobserved) Surface.#sizes.observe(element);
    Surface.#unobserved.clear();
  }

  get priority() {
    const priority = Surface.#within.get(this.element)?.indexOf(true) ?? -1;
    return priority < 0 ? FAR : priority;
  }

  /** @returns {Picture | undefined} The picture that decides how the surface looks. */
  get worst() {
    const severity = (/** @type {Picture} */ picture) => SEVERITY.indexOf(picture.state);
    return this.pictures.toSorted((a, b) => severity(b) - severity(a))[0];
  }

  invalidate() {
    Surface.#invalid.add(this);
    beforePaint(Surface.settle);
  }

  /** @returns {Picture[]} Those that it held before. */
  #read() {
    const { element, slot } = this;
    /** @type {Reading | null} */
    let reading = { pictures: [] };
    if (mode.filtering) {
      reading = slot === "content" ? readElement(element) : readBackground(element, SLOTS[slot].pseudo);
    }
    this.pictures = reading?.pictures ?? [];
    const state = this.worst?.state ?? "shown";
    if (SEVERITY.indexOf(state) > SEVERITY.indexOf("revealed"))
      this.mark = `${state} ${reading?.variant ?? ""}`.trim();
    // Content is hidden unless it is marked. A background is hidden only if it is.
    else this.mark = slot === "content" && reading ? "shown" : null;
    return this.#hold([...this.pictures, ...(reading?.measured ?? [])]);
  }

  #write() {
    const { mark } = SLOTS[this.slot];
    if (this.mark === null) this.element.removeAttribute(mark);
    else if (this.element.getAttribute(mark) !== this.mark) this.element.setAttribute(mark, this.mark);
  }

  /** @param {Picture[]} pictures */
  #hold(pictures) {
    const before = this.#held;
    for (const picture of before) picture.surfaces.delete(this);
    for (const picture of pictures) picture.surfaces.add(this);
    this.#held = pictures;
    return before;
  }

  #drop() {
    const { element } = this;
    for (const picture of this.#hold([])) if (picture.surfaces.size === 0) picture.retire();
    Surface.#invalid.delete(this);
    Surface.near.delete(this);
    this.mark = null;
    this.#write();
    const others = Surface.at(element).filter((surface) => surface !== this);
    if (others.length > 0) Surface.all.set(element, others);
    else Surface.all.delete(element);
    Surface.watch(element);
  }
}
