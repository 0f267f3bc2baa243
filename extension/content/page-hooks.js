// Runs in the page's own world, to report the three changes that no observer sees: a new shadow root,
// a style rule set by script, and a picture drawn on a canvas. It also keeps the veils out of the page's
// lists of animations, and a veiled video from being played or popped out. It knows no secret and decides no verdict.

(() => {
  const MIN_PICTURE_SIDE = 64;
  // A canvas is a map, a game or a film if it is built of this many pictures, or redrawn this often in a row.
  const MOSAIC_PIECES = 8;
  const ANIMATION_STREAK = 5;
  const ANIMATION_GAP_MS = 400;
  const DRAG_EVENTS = new Set(["pointermove", "mousemove", "touchmove", "pointerdown", "mousedown"]);

  /**
   * A proxy keeps the method's name, length and errors.
   * @param {any} prototype
   * @param {string} name
   * @param {(method: Function, self: any, args: any[]) => unknown} apply
   * @param {"value" | "get" | "set"} kind
   */
  function wrap(prototype, name, apply, kind = "value") {
    const descriptor = Object.getOwnPropertyDescriptor(prototype, name);
    if (!descriptor?.[kind]) return;
    descriptor[kind] = new Proxy(descriptor[kind], { apply });
    Object.defineProperty(prototype, name, descriptor);
  }

  /**
   * Calls `after` when the method has returned.
   * @param {any} prototype
   * @param {string} name
   * @param {(self: any, args: any[]) => void} after
   * @param {"value" | "get" | "set"} [kind]
   */
  function hook(prototype, name, after, kind) {
    wrap(
      prototype,
      name,
      (method, self, args) => {
        const result = Reflect.apply(method, self, args);
        try {
          after(self, args);
        } catch {
          // The page's call has succeeded, and must look so.
        }
        return result;
      },
      kind,
    );
  }

  // Pages wait for their animations to finish, or cancel them all.
  for (const { prototype } of [Element, Document, ShadowRoot]) {
    wrap(prototype, "getAnimations", (method, self, args) =>
      Reflect.apply(method, self, args).filter((/** @type {Animation} */ { id }) => id !== "memeveil"),
    );
  }

  /** @param {any} video */
  function markOf(video) {
    const style = video?.localName === "video" ? getComputedStyle(video) : null;
    // Without the extension's sheet, a mark is a leftover.
    return style?.getPropertyValue("--memeveil-display") ? style.getPropertyValue("--memeveil") : "";
  }
  wrap(HTMLMediaElement.prototype, "play", (method, self, args) =>
    ["blocked", "hidden"].includes(markOf(self)) ? Promise.resolve() : Reflect.apply(method, self, args),
  );
  wrap(HTMLVideoElement.prototype, "requestPictureInPicture", (method, self, args) =>
    ["", "shown"].includes(markOf(self))
      ? Reflect.apply(method, self, args)
      : Promise.reject(new DOMException("The video is veiled.", "NotAllowedError")),
  );

  /** @param {Element} host */
  const shadowChanged = (host) => host.isConnected && host.dispatchEvent(new Event("memeveil-shadow"));
  hook(Element.prototype, "attachShadow", shadowChanged);

  let restyleDue = false;
  function restyled() {
    if (restyleDue) return;
    restyleDue = true;
    queueMicrotask(() => {
      restyleDue = false;
      document.dispatchEvent(new Event("memeveil-restyle"));
    });
  }
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    hook(CSSStyleSheet.prototype, name, (_, [text]) => /url\(|image-set\(/i.test(text) && restyled());
  }
  // Reading these is the first step to changing them in place.
  hook(CSSStyleRule.prototype, "style", restyled, "get");
  for (const kind of /** @type {const} */ (["get", "set"])) {
    hook(Document.prototype, "adoptedStyleSheets", restyled, kind);
    hook(ShadowRoot.prototype, "adoptedStyleSheets", ({ host }) => shadowChanged(host), kind);
  }

  /** @type {WeakSet<EventTarget>} */
  const draggable = new WeakSet();
  /** @type {WeakMap<HTMLCanvasElement, {pieces: number, due: boolean, streak: number, time: number, live: boolean, drawing: number}>} */
  const canvases = new WeakMap();
  let drawings = 0;

  hook(EventTarget.prototype, "addEventListener", (target, [type]) => {
    if (!DRAG_EVENTS.has(type) || !target) return;
    draggable.add(target);
    if (canvases.has(target)) drew(target, 0);
  });

  /**
   * Editors listen on the canvas, on another stacked over it, or on a wrapper that holds only canvases.
   * @param {HTMLCanvasElement} canvas
   */
  function isInteractive(canvas) {
    const wrapper = canvas.parentElement;
    if (draggable.has(canvas)) return true;
    if (!wrapper || wrapper === document.body) return false;
    const layers = [...wrapper.children];
    const onlyCanvases = layers.every((layer) => layer.localName === "canvas");
    return onlyCanvases && [wrapper, ...layers].some((element) => draggable.has(element));
  }

  /**
   * Gives a canvas that holds a still picture a new number with each drawing, and takes it from any other.
   * @param {HTMLCanvasElement} canvas
   * @param {number} pictures
   */
  function drew(canvas, pictures) {
    let state = canvases.get(canvas);
    if (!state) {
      if (!pictures) return;
      state = { pieces: 0, due: false, streak: 0, time: -Infinity, live: false, drawing: 0 };
      canvases.set(canvas, state);
      canvas.addEventListener("memeveil-which-drawing", () =>
        canvas.dispatchEvent(new CustomEvent("memeveil-drawing", { detail: canvases.get(canvas)?.drawing })),
      );
    }
    state.pieces += pictures;
    if (state.live || state.due) return;
    state.due = true;
    queueMicrotask(() => {
      const now = performance.now();
      state.streak = now - state.time < ANIMATION_GAP_MS ? state.streak + 1 : 1;
      state.live = state.streak >= ANIMATION_STREAK || state.pieces >= MOSAIC_PIECES || isInteractive(canvas);
      Object.assign(state, { pieces: 0, due: false, time: now });
      state.drawing = state.live ? 0 : ++drawings;
      canvas.dispatchEvent(new Event("memeveil-drawn"));
    });
  }

  /** @param {any} source */
  const isPicture = (source) =>
    Math.max(
      source.naturalWidth || source.videoWidth || source.width,
      source.naturalHeight || source.height,
    ) >= MIN_PICTURE_SIDE;

  const context2d = CanvasRenderingContext2D.prototype;
  for (const name of ["drawImage", "putImageData"]) {
    hook(context2d, name, ({ canvas }, [source]) => drew(canvas, Number(isPicture(source))));
  }
  for (const name of ["fillText", "strokeText"]) hook(context2d, name, ({ canvas }) => drew(canvas, 0));
  hook(ImageBitmapRenderingContext.prototype, "transferFromImageBitmap", ({ canvas }) => {
    if (canvas.localName === "canvas") drew(canvas, 1);
  });
})();
