// The ways to an image's pixels: the page's own fetch, the background's fetch, and a canvas.

// Chromium drops a message past 64 MiB, and base64 adds a third.
const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_SNAPSHOT_PIXELS = 4_000_000;
const VECTOR_PIXELS = 640 * 640;
const FETCH_PATIENCE_MS = 30_000;

/** @type {Set<string>} Origins that refuse CORS. Asking again would only fill the page's console. */
const closedOrigins = new Set();
/** @type {WeakMap<Element, {url: string, file: Promise<Blob | null>}>} */
const heldBlobs = new WeakMap();

/**
 * Pages revoke a `blob:` address as soon as it has loaded, so take hold of the file first.
 * @param {HTMLImageElement} image
 */
function holdBlob(image) {
  const url = image.currentSrc;
  if (!mode.filtering || !url.startsWith("blob:")) return;
  const file = fetch(url).then((response) => response.blob());
  heldBlobs.set(image, { url, file: file.catch(() => null) });
}

/**
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<{file: Blob, repeatable: boolean}>} Not `repeatable`: the next request may differ.
 */
async function fetchAsPage(url, signal) {
  const { origin, protocol } = new URL(url);
  if (closedOrigins.has(origin) || protocol === "file:") throw new Refusal("unreadable");
  const signals = [AbortSignal.timeout(FETCH_PATIENCE_MS), ...(signal ? [signal] : [])];
  const response = await fetch(url, { cache: "force-cache", signal: AbortSignal.any(signals) }).catch(() => {
    if (!signal?.aborted && origin !== window.origin && protocol !== "data:") closedOrigins.add(origin);
    throw new Refusal("unreadable");
  });
  if (!response.ok) throw new Refusal("unreadable");
  const file = await response.blob();
  const uncached = /no-store/i.test(response.headers.get("Cache-Control") ?? "");
  return { file, repeatable: !uncached && !response.redirected };
}

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("loadend", () =>
      reader.error ? reject(new Refusal("unreadable")) : resolve(String(reader.result)),
    );
    reader.readAsDataURL(file);
  });
}

/**
 * @param {string} url
 * @returns {Promise<HTMLImageElement>}
 */
function loadImage(url) {
  return new Promise((resolve, reject) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Refusal("unreadable"));
    image.src = url;
  });
}

/**
 * @param {CanvasImageSource} source
 * @param {Size} size
 * @param {number} pixels The area to draw it at.
 */
function drawOffscreen(source, { width, height }, pixels) {
  const scale = Math.sqrt(pixels / (width * height));
  // Firefox will not read an OffscreenCanvas that holds what a content script has loaded.
  const canvas = /** @type {HTMLCanvasElement} */ (createElement("canvas"));
  canvas.width = Math.round(width * scale) || 1;
  canvas.height = Math.round(height * scale) || 1;
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return context;
}

/**
 * Copies what is on screen. It fails for pixels from another origin.
 * @param {CanvasImageSource} source
 * @param {Size} size
 * @param {number} [pixels]
 */
async function snapshot(source, size, pixels = Math.min(size.width * size.height, MAX_SNAPSHOT_PIXELS)) {
  const { canvas } = drawOffscreen(source, size, pixels);
  const file = await new Promise((resolve) => canvas.toBlob(resolve));
  return encode(file);
}

/** @param {HTMLImageElement} image An SVG may have no size of its own. */
const naturalSize = (image) => ({ width: image.naturalWidth || 300, height: image.naturalHeight || 300 });

/** @param {string} url */
async function drawVector(url) {
  const image = await loadImage(url);
  return { files: [await snapshot(image, naturalSize(image), VECTOR_PIXELS)] };
}

/**
 * Best first: a file holds every frame of an animation, and a canvas only the first.
 * @param {Picture} picture
 * @param {AbortSignal} [signal]
 * @returns {(() => Promise<Material>)[]}
 */
function waysToImage(picture, signal) {
  const { url, size: shape = undefined } = picture;
  const element = picture.elements.find((e) => isTag(e, "img") && e.currentSrc === url);
  let isHuge = false;

  async function fromScreen() {
    if (isHuge) throw new Refusal("too_large"); // It may be an animation.
    const shown = isTag(element, "img") && element.currentSrc === url && element.complete;
    const image = shown ? element : await loadImage(url);
    return { files: [await snapshot(image, naturalSize(image))] };
  }

  async function fromPage() {
    if (url.startsWith("data:")) return { files: [url] };
    const held = element && heldBlobs.get(element);
    const heldFile = held?.url === url && (await held.file);
    if (heldFile) return { files: [await encode(heldFile)] };
    const { file, repeatable } = await fetchAsPage(url, signal);
    picture.repeatable = repeatable;
    isHuge = file.size > MAX_FILE_BYTES;
    // The background can take more, but would have to ask the server again.
    if (isHuge) throw new Refusal(repeatable ? "unreadable" : "too_large");
    // The server may have answered this request with another picture than the page's.
    const seen = repeatable ? null : await fromScreen().catch(() => null);
    return { files: [await encode(file), ...(seen?.files ?? [])], shape };
  }

  // One frame says too little about a GIF.
  const lastResort = /\.gif([?#]|$)/i.test(url) ? [] : [fromScreen];
  return [fromPage, async () => ({ url, shape }), ...lastResort];
}
