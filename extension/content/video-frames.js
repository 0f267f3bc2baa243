// Samples a looping video from a copy of it, so that the page's player is never touched.

const VIDEO_SAMPLES = 6;
const VIDEO_FRAME_PIXELS = 720 * 720;
const VIDEO_PATIENCE_MS = 15_000;
// Frames are alike when no cell of a coarse grid differs by this much in any colour.
const GRID_PIXELS = 32 * 32;
const ALIKE_WITHIN = 24;

/**
 * @param {Picture} picture
 * @param {Job} [job]
 * @returns {(() => Promise<Material>)[]}
 */
function waysToVideo({ url, elements }, job) {
  const sampleFile = async (/** @type {Blob} */ file) => {
    const address = URL.createObjectURL(file);
    return sampleVideo(address).finally(() => URL.revokeObjectURL(address));
  };
  return [
    async () => sampleFile((await fetchAsPage(url, job?.signal)).file),
    async () => sampleVideo(await backgroundPort.request({ type: "download", url }, job)),
    // The page's CSP may allow the video's own address and no other.
    () => sampleVideo(url),
    async () => {
      // A stream has no file to copy. The frame on screen is all there is.
      const video = /** @type {HTMLVideoElement} */ (elements[0]);
      if (!url.startsWith("blob:")) throw new Refusal("unreadable");
      if (video.readyState < video.HAVE_CURRENT_DATA) await mediaEvent(video, "loadeddata");
      return { files: [await snapshot(video, videoSize(video))] };
    },
  ];
}

/** @param {HTMLVideoElement} video */
const videoSize = (video) => ({ width: video.videoWidth, height: video.videoHeight });

/** @param {string} url */
async function sampleVideo(url) {
  const video = document.createElement("video");
  Object.assign(video, { muted: true, preload: "auto", src: url });
  try {
    await mediaEvent(video, "loadeddata");
    const size = videoSize(video);
    const files = [];
    /** @type {number[][]} */
    const grids = [];
    for (let index = 0; index < VIDEO_SAMPLES; index++) {
      // From the very start to the very end, where a punch line often is.
      const time = video.duration * (0.01 + (0.98 * index) / (VIDEO_SAMPLES - 1));
      video.currentTime = time;
      await mediaEvent(video, "seeked");
      if (Math.abs(video.currentTime - time) > 0.1) throw new Refusal("unreadable");
      const grid = coarseGrid(video, size);
      if (grids.some((seen) => seen.every((value, i) => Math.abs(value - grid[i]) < ALIKE_WITHIN))) continue;
      grids.push(grid);
      files.push(await snapshot(video, size, Math.min(size.width * size.height, VIDEO_FRAME_PIXELS)));
    }
    return { files };
  } finally {
    video.removeAttribute("src");
    video.load();
  }
}

/**
 * @param {HTMLVideoElement} video
 * @param {Size} size
 */
function coarseGrid(video, size) {
  const context = drawOffscreen(video, size, GRID_PIXELS);
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  return Array.from({ length: data.length }, (_, index) => data[index]);
}

/**
 * @param {HTMLVideoElement} video
 * @param {string} type
 */
function mediaEvent(video, type) {
  const done = new AbortController();
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Refusal("unreadable"));
    video.addEventListener(type, resolve, { signal: done.signal });
    video.addEventListener("error", fail, { signal: done.signal });
    setTimeout(fail, VIDEO_PATIENCE_MS);
  }).finally(() => done.abort());
}
