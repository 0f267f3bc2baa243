// Follows playing videos, and keeps a veiled one from being heard, or seen outside the page.

const LOOK_EVERY_MS = 250;

const playback = new (class {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {WeakSet<HTMLVideoElement>} Those that were playing when they were covered. */
  #stopped = new WeakSet();

  update() {
    if (!this.#timer && this.#watched().length > 0) this.#timer = setTimeout(this.#look, LOOK_EVERY_MS);
  }

  /**
   * @param {HTMLVideoElement} video
   * @param {State} state
   */
  restrain(video, state) {
    if (isVeiled(state)) this.leavePictureInPicture(video);
    if (state === "blocked" || state === "hidden") {
      if (!video.paused) this.#stopped.add(video);
      // This also keeps `autoplay` from starting it later.
      video.pause();
    } else if (!isVeiled(state) && this.#stopped.delete(video)) {
      // The page's hooks go by the mark, and the browser may want a gesture.
      video.play().catch(() => {});
    }
  }

  /** @param {HTMLVideoElement} video No style reaches that window. */
  leavePictureInPicture(video) {
    if (isInPictureInPicture(video)) document.exitPictureInPicture().catch(() => {});
  }

  #watched() {
    if (!mode.filtering || !mode.epoch || mode.coversAll) return [];
    const seen = [...Surface.near].filter(({ priority }) => priority === VISIBLE && !document.hidden);
    const outside = document.pictureInPictureElement
      ? [...Surface.all.keys()].filter(isInPictureInPicture)
      : [];
    return [...seen, ...outside.flatMap(Surface.at)].flatMap(({ element, pictures }) =>
      pictures
        .filter((picture) => picture instanceof Clip)
        .map((clip) => ({ clip, video: /** @type {HTMLVideoElement} */ (element) })),
    );
  }

  #look = () => {
    this.#timer = undefined;
    for (const { clip, video } of this.#watched()) {
      if (clip.asked && !queue.isAsking(clip) && !video.seeking) clip.lookAgain(video);
    }
    this.update();
  };
})();

/** @param {Element} element */
const isInPictureInPicture = (element) =>
  /** @type {Document} */ (element.getRootNode()).pictureInPictureElement === element;
