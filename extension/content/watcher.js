// Notices everything that can change what the page shows, and tells the scanner where to look.

const MARKS = new Map(Object.entries(SLOTS).map(([slot, { mark }]) => [mark, slot]));
const MEDIA_EVENTS = ["loadstart", "loadedmetadata", "suspend", "play", "playing", "emptied", "volumechange"];
// Each changes which selectors match without changing the document.
const STATE_EVENTS = ["pointerenter", "pointerleave", "focusin", "focusout", "beforetoggle"];
const MOTION_EVENTS = ["transitionrun", "transitionend", "animationend"];
const SHAPING_PROPERTY = /^(background-image|background-size|transform|scale)$/;

const SWEEP_MS = 1000;

const watcher = new (class {
  onScroll = () => {};
  onNewDocument = () => {};
  #mutations = new MutationObserver((records) => {
    for (const record of records) this.#mutated(record);
    if (records.some(({ attributeName }) => !MARKS.has(attributeName ?? ""))) this.#sweepSoon();
  });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #sweep;
  #resources = new PerformanceObserver((list) => this.#fetched(list.getEntries()));
  #stopping = new AbortController();

  start() {
    scanner.onShadowRoot = (root) => this.#watch(root);
    this.#watch(document);
    this.#resources.observe({ type: "resource" });
    scanner.scan(document.documentElement, NEW_TREE);
  }

  stop() {
    this.#stopping.abort();
    this.#mutations.disconnect();
    this.#resources.disconnect();
    clearTimeout(this.#sweep);
    scanner.stop();
  }

  /** @param {Document | ShadowRoot} root Neither mutations nor most events leave a shadow root. */
  #watch(root) {
    this.#mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    this.#listen(root, ["load", "error", ...MEDIA_EVENTS], this.#loaded);
    this.#listen(root, STATE_EVENTS, this.#stateChanged);
    this.#listen(root, MOTION_EVENTS, this.#moved);
    this.#listen(root, ["change"], this.#toggled);
    this.#listen(root, ["scroll"], this.#scrolled);
    this.#listen(root, ["memeveil-shadow"], this.#gainedShadow);
    if (root !== document) return;
    this.#listen(document, ["memeveil-restyle"], this.#restyled);
    this.#listen(window, ["resize", "hashchange"], this.#restyled);
    // The parser may give a shadow root to an element that has been scanned already.
    this.#listen(document, ["DOMContentLoaded"], this.#parsed);
  }

  /**
   * @param {EventTarget} target
   * @param {string[]} types
   * @param {(event: any) => void} listener
   */
  #listen(target, types, listener) {
    const options = { capture: true, passive: true, signal: this.#stopping.signal };
    for (const type of types) target.addEventListener(type, listener, options);
  }

  /** @param {MutationRecord} record */
  #mutated({ type, target, attributeName, addedNodes, removedNodes }) {
    if (type === "attributes")
      return this.#attributeChanged(/** @type {Element} */ (target), attributeName ?? "");
    this.#checkSheet(type === "characterData" ? target.parentNode : target);
    // document.open() removes every listener.
    if (target === document) {
      this.#watch(document);
      this.onNewDocument();
    }
    for (const node of addedNodes) {
      if (!isElement(node) || node.localName === "memeveil-controls") continue;
      scanner.scan(node, NEW_TREE);
      this.#checkSheet(node);
    }
    for (const node of removedNodes) {
      if (!isElement(node) || node.localName === "memeveil-controls") continue;
      beforePaint(this.#dropRemoved);
      if (node.localName === "link") this.#restyled();
      else this.#checkSheet(node);
    }
    if (isTag(target, "picture")) scanner.scan(target, DESCENDANTS);
  }

  /**
   * @param {Element} element
   * @param {string} name
   */
  #attributeChanged(element, name) {
    const slot = MARKS.get(name);
    if (slot) {
      const expected = Surface.at(element).find((surface) => surface.slot === slot)?.mark ?? null;
      if (element.getAttribute(name) !== expected) scanner.scan(element, SELF);
    } else if (isTag(element, "source")) {
      scanner.scan(element.parentElement, DESCENDANTS);
    } else if (isTag(element, "link") || isTag(element, "style")) {
      if (element.sheet || name === "disabled") this.#restyled();
    } else if (name === "style") {
      this.#inlineStyleChanged(element);
    } else {
      scanner.scan(element, DESCENDANTS);
      scanner.scan(element.nextElementSibling, NEARBY_DESCENDANTS);
    }
  }

  /** @param {Element} element Scripted animation does this in every frame, so look no further than needed. */
  #inlineStyleChanged(element) {
    const style = element.getAttribute("style") ?? "";
    // A variable can pass a picture down, and a zoom can make an icon readable.
    if (/--[^;]*url\(/.test(style)) scanner.scan(element, DESCENDANTS);
    else scanner.scan(element, /scale|matrix/.test(style) ? NEARBY_DESCENDANTS : SELF);
  }

  /** @param {Node | null} node */
  #checkSheet(node) {
    if (isTag(node, "style") && /url\(|image-set\(|@import/i.test(node.textContent ?? "")) this.#restyled();
  }

  /** A selector such as `:has()` lets a change give a background to an element far from it. */
  #sweepSoon() {
    this.#sweep ??= setTimeout(() => {
      this.#sweep = undefined;
      if (mode.filtering) scanner.scan(document.documentElement, NEARBY_DESCENDANTS);
    }, SWEEP_MS);
  }

  /**
   * The net under the rest: a style sheet has fetched an image that no surface knows of.
   * @param {PerformanceEntry[]} entries
   */
  #fetched(entries) {
    const isUnknown = (/** @type {any} */ { initiatorType, name }) =>
      initiatorType === "css" && !Picture.live.has(name) && !/\.(woff2?|[ot]tf|svg)([?#]|$)/.test(name);
    if (entries.some(isUnknown)) this.#restyled();
  }

  #dropRemoved = () => Surface.dropAll((element) => !isInPage(element));
  #restyled = () => scanner.scan(document.documentElement, DESCENDANTS);
  #parsed = () => scanner.scan(document.documentElement, NEW_TREE);

  /** @param {{target: Element}} event */
  #gainedShadow = ({ target }) => scanner.scan(target, NEW_TREE);

  /** @param {{target: Element}} event */
  #toggled = ({ target }) => scanner.scan(target.parentElement, NEARBY_DESCENDANTS);

  /** @param {Event} event */
  #stateChanged = ({ target }) => {
    if (mode.filtering && isElement(target)) scanner.scan(target, NEARBY_DESCENDANTS);
  };

  /** @param {Event & {propertyName?: string}} event */
  #moved = (event) => {
    if (event.propertyName === undefined || SHAPING_PROPERTY.test(event.propertyName))
      this.#stateChanged(event);
  };

  /** @param {Event} event */
  #loaded = ({ type, target }) => {
    if (!isElement(target)) return;
    if (type === "load" && isTag(target, "img")) holdBlob(target);
    if (isTag(target, "link") || isTag(target, "style")) {
      if (isTag(target, "link") ? target.sheet : target.textContent?.includes("@import")) this.#restyled();
    }
    for (const surface of Surface.at(target)) surface.invalidate();
  };

  #scrolled = () => {
    scanner.hurry();
    this.onScroll();
  };
})();
