// Which pictures an element, or one of its pseudo-elements, shows through CSS.

const CSS_URL = /url\("((?:[^"\\]|\\.)*)"\)/g;

/**
 * @param {Element} element
 * @param {string | null} pseudo
 * @param {CSSStyleDeclaration} [style]
 */
function hasCssPicture(element, pseudo, style = getComputedStyle(element, pseudo)) {
  if (!pseudo) return style.backgroundImage.includes("url(");
  const { content } = style;
  return content !== "none" && (content.includes("url(") || style.backgroundImage.includes("url("));
}

/**
 * @param {Element} element
 * @param {string | null} pseudo
 * @returns {Reading}
 */
function readBackground(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const box = backgroundBox(element, pseudo, style);
  /** @type {Required<Reading>} */
  const reading = { pictures: [], measured: [], variant: "" };
  if (isIcon(box) || !hasCssPicture(element, pseudo, style)) return reading;

  const sizes = splitLayers(style.backgroundSize);
  const stack = layerUrls(style.backgroundImage);
  const layers = stack.flatMap((urls, index) =>
    urls.map((url) => ({ url, size: sizes[index % sizes.length] })),
  );
  const content = pseudo ? layerUrls(style.content).flat() : [];
  if (content.length > 0) reading.variant = "content";

  for (const { url, size } of [...layers, ...content.map((url) => ({ url, size: "auto" }))]) {
    if (isSizedAsIcon(size)) continue;
    const picture = Picture.of("image", url);
    picture.measure();
    reading.measured.push(picture);
    // One that failed to load stays hidden, which looks no different, unless it would hide others.
    if (picture.broken && stack.length > 1) continue;
    if (!picture.size) reading.pictures.push(Picture.LOADING);
    else if (isReadable(picture.size, size, box)) reading.pictures.push(picture);
  }
  return reading;
}

/**
 * @param {Element} element
 * @param {string | null} pseudo
 * @param {CSSStyleDeclaration} style
 * @returns {Size}
 */
function backgroundBox(element, pseudo, style) {
  if (!pseudo && paintsWholePage(element)) return { width: innerWidth, height: innerHeight };
  const own = element.getBoundingClientRect();
  const { offsetWidth = 0, offsetHeight = 0 } = /** @type {HTMLElement} */ (element);
  const box = { width: Math.max(own.width, offsetWidth), height: Math.max(own.height, offsetHeight) };
  if (!pseudo) return box;
  const extent = (/** @type {string[]} */ ...parts) => parts.reduce((sum, part) => sum + parseFloat(part), 0);
  // An inline pseudo-element has no size of its own to read.
  return {
    width: extent(style.width, style.paddingLeft, style.paddingRight) || box.width,
    height: extent(style.height, style.paddingTop, style.paddingBottom) || box.height,
  };
}

/** @param {Element} element */
const paintsWholePage = (element) => element === document.body || element === document.documentElement;

/** @param {string} rule One layer's `background-size`, which can settle the matter before it loads. */
function isSizedAsIcon(rule) {
  const lengths = rule.split(" ").filter((length) => length !== "auto");
  return (
    lengths.length > 0 && lengths.every((text) => text.endsWith("px") && parseFloat(text) < MIN_SHOWN_SIDE)
  );
}

/**
 * @param {Size} natural
 * @param {string} rule One layer's `background-size`.
 * @param {Size} box
 */
function isReadable(natural, rule, box) {
  if (isPlaceholder(natural)) return false;
  if (rule === "cover" || rule === "contain") return true;
  const [x, y = "auto"] = rule.split(" ");
  const length = (/** @type {string} */ text, /** @type {number} */ whole) =>
    parseFloat(text) * (text.endsWith("%") ? whole / 100 : 1);
  const ratio = natural.width / natural.height;
  const width = length(x, box.width) || length(y, box.height) * ratio || natural.width;
  const painted = { width, height: length(y, box.height) || width / ratio };
  return !isIcon(painted) && !isSprite(box, painted);
}

/**
 * The addresses in each layer of a computed value. `image-set()` and a cross-fade have several.
 * @param {string} value
 */
function layerUrls(value) {
  /** @type {string[]} */
  const urls = [];
  const outline = value.replace(CSS_URL, (_, url) => `<${urls.push(url.replace(/\\(.)/g, "$1")) - 1}>`);
  return splitLayers(outline).map((layer) =>
    [...layer.matchAll(/<(\d+)>/g)].map(([, index]) => urls[Number(index)]).filter(Boolean),
  );
}

/** @param {string} value */
function splitLayers(value) {
  const layers = [""];
  let depth = 0;
  for (const character of value) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === "," && depth === 0) layers.push("");
    else layers[layers.length - 1] += character;
  }
  return layers.map((layer) => layer.trim());
}
