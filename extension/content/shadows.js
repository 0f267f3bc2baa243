// Finds shadow roots, open or closed, and makes sure that veils apply inside them.

const SHADOW_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

const shadows = new (class {
  /** @type {WeakMap<Element, ShadowRoot>} */
  #roots = new WeakMap();
  /** @type {Set<ShadowRoot> | null} Roots that hold the stopgap. Null once veil.css reaches them all. */
  #stopgapped = IN_FIREFOX ? null : new Set();
  /** @type {CSSStyleSheet | undefined} */
  #stopgap;
  #asking = false;

  /** @param {Element} host */
  known(host) {
    return this.#roots.get(host);
  }

  /**
   * @param {Element} host
   * @returns {ShadowRoot | undefined} Its root, if it has one that was not known.
   */
  discover(host) {
    if (this.#roots.has(host) || !SHADOW_HOSTS.test(host.localName)) return undefined;
    const root = host.shadowRoot ?? this.#closedRoot(host);
    if (!root) return undefined;
    this.#roots.set(host, root);
    return root;
  }

  /**
   * In Chromium, veil.css reaches shadow roots a moment after the page starts. Until then this does.
   * @param {ShadowRoot} root
   */
  cover(root) {
    if (!this.#stopgapped) return;
    if (!this.#stopgap) {
      this.#stopgap = new CSSStyleSheet();
      this.#stopgap.replaceSync(`
        :is(${PICTURE_ELEMENTS}):not([data-memeveil="shown"]) { mask: linear-gradient(#0000, #0000) !important }
        [data-memeveil-background], [data-memeveil-before]::before, [data-memeveil-after]::after {
          background-position: -100000px -100000px !important; background-repeat: no-repeat !important
        }`);
    }
    if (!root.adoptedStyleSheets.includes(this.#stopgap)) root.adoptedStyleSheets.push(this.#stopgap);
    this.#stopgapped.add(root);
  }

  async requestUserSheet() {
    if (!this.#stopgapped || this.#asking) return;
    this.#asking = true;
    try {
      await backgroundPort.request({ type: "reach-shadows" });
    } catch {
      this.#asking = false;
      return;
    }
    for (const root of this.#stopgapped) {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => sheet !== this.#stopgap);
    }
    this.#stopgapped = null;
  }

  /**
   * @param {any} host
   * @returns {ShadowRoot | null | undefined}
   */
  #closedRoot(host) {
    const { dom } = chrome;
    if (!dom) return host.openOrClosedShadowRoot;
    return isHtml(host) && !backgroundPort.orphaned ? dom.openOrClosedShadowRoot(host) : null;
  }
})();
