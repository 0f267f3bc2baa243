// Which pictures an element shows as its own content.

/**
 * @typedef {object} Reading
 * @property {Picture[]} pictures Those that need a verdict.
 * @property {Picture[]} [measured] Those whose size is awaited, or has made them exempt.
 * @property {string} [variant] Tells the style sheet how to veil.
 */

const PICTURE_ELEMENTS =
  'img, video, object, embed, image, input[type="image" i], canvas[data-memeveil-drawn], iframe[src^="javascript:" i]';
const IMAGE_ADDRESS = /^data:image\/(?!svg)|\.(jpe?g|a?png|gif|webp|avif|bmp)([?#]|$)/i;
const MAX_LOOP_SECONDS = 60;
const BLUR_RADII = [8, 16, 32, 64, 128];

/**
 * @param {Element} element
 * @returns {Reading | null} Null while it is not laid out.
 */
function readElement(element) {
  if (isTag(element, "iframe")) return readScriptedFrame(element);
  const onScreen = element.getBoundingClientRect();
  if (onScreen.width === 0 && onScreen.height === 0 && !element.checkVisibility()) return null;
  // A zoom may start from nothing, so the size before transforms counts too.
  const { width, height } = isSvgImage(element)
    ? element.getBBox()
    : { width: element.clientWidth, height: element.clientHeight };
  if (isIcon(onScreen) && isIcon({ width, height })) return { pictures: [] };
  const radius = BLUR_RADII.find((radius) => radius * 12 >= Math.sqrt(width * height)) ?? BLUR_RADII.at(-1);
  return { ...contentOf(element), variant: String(radius) };
}

/**
 * @param {Element} element
 * @returns {Reading}
 */
function contentOf(element) {
  if (isTag(element, "img")) return imageContent(element);
  if (isTag(element, "video")) return videoContent(element);
  if (isTag(element, "canvas")) {
    const drawing = element.getAttribute("data-memeveil-drawn");
    return { pictures: drawing ? [Picture.of("canvas", `${canvasName(element)}:${drawing}`)] : [] };
  }
  return linkedContent(linkedAddress(element));
}

/** @param {HTMLImageElement} image */
function imageContent(image) {
  if (isMapTile(image)) return { pictures: [] };
  // While a new source loads, the old one stays on screen and the new one may show in part.
  if (!image.complete) return { pictures: [Picture.LOADING] };
  if (!image.currentSrc) return { pictures: [] };
  const size = { width: image.naturalWidth, height: image.naturalHeight };
  // No size means a broken image, or in Firefox an SVG that has none of its own.
  if (size.width === 0) return linkedContent(image.currentSrc);
  // With srcset the size is divided by a density that the page chooses, and says little.
  if (isPlaceholder(size) && image.currentSrc === image.src) return { pictures: [] };
  const picture = Picture.of("image", image.currentSrc);
  picture.size ??= size;
  return { pictures: [picture] };
}

/**
 * A poster is judged while it shows. Of the video itself, only one that stands in for a GIF is.
 * @param {HTMLVideoElement} video
 */
function videoContent(video) {
  const started = video.played.length > 0 || (!video.paused && video.readyState >= video.HAVE_FUTURE_DATA);
  const reading = linkedContent(started ? "" : video.poster);
  const silentLoop = video.loop && (video.muted || (video.autoplay && !video.controls));
  if (!silentLoop || video.srcObject || video.error) return reading;
  if (video.readyState === video.HAVE_NOTHING) {
    if (video.networkState === video.NETWORK_LOADING) reading.pictures.push(Picture.LOADING);
  } else if (video.duration <= MAX_LOOP_SECONDS && video.videoWidth > 0) {
    reading.pictures.push(Picture.of("video", video.currentSrc));
  }
  return reading;
}

/** @param {Element} element */
function linkedAddress(element) {
  if (isSvgImage(element)) {
    const { baseVal } = element.href;
    return baseVal && (URL.parse(baseVal, element.baseURI)?.href ?? "");
  }
  if (isTag(element, "input")) return element.type === "image" ? element.src : "";
  // Anything but a raster image becomes a document, which gets content scripts of its own.
  // In Firefox a raster image does too.
  if (IN_FIREFOX) return "";
  const { type, data, src } = /** @type {HTMLObjectElement & HTMLEmbedElement} */ (element);
  const url = data ?? src;
  return (type ? /^image\/(?!svg)/i.test(type) : IMAGE_ADDRESS.test(url)) ? url : "";
}

/**
 * @param {string} url
 * @returns {Reading}
 */
function linkedContent(url) {
  if (!url) return { pictures: [] };
  const picture = Picture.of("image", url);
  picture.measure();
  if (picture.size && !isPlaceholder(picture.size)) return { pictures: [picture] };
  return { pictures: picture.size || picture.broken ? [] : [Picture.LOADING], measured: [picture] };
}

/** @type {WeakMap<Element, boolean>} */
const injectedFrames = new WeakMap();

/**
 * No browser runs content scripts in a `javascript:` frame, so it stays hidden until they are put there.
 * @param {HTMLIFrameElement} frame
 */
function readScriptedFrame(frame) {
  if (!injectedFrames.has(frame)) {
    injectedFrames.set(frame, false);
    const show = () => {
      injectedFrames.set(frame, true);
      Surface.at(frame).forEach((surface) => surface.invalidate());
    };
    backgroundPort.request({ type: "reach-frames" }).then(show, show);
  }
  return injectedFrames.get(frame) ? { pictures: [] } : null;
}

/** @type {WeakMap<HTMLCanvasElement, number>} A clone copies the drawing's number, but not the drawing. */
const canvasNames = new WeakMap();
let canvasCount = 0;

/** @param {HTMLCanvasElement} canvas */
function canvasName(canvas) {
  if (!canvasNames.has(canvas)) canvasNames.set(canvas, ++canvasCount);
  return `canvas-${canvasNames.get(canvas)}`;
}
