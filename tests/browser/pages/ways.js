// The gallery's scripted ways. Each cell names one in `data-way`, and its meme in `data-src`.

const create = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);
const fullImage = (src) => create("img", { src, width: 128, height: 128 });
const background = (src) => `url("${src}")`;
const nextTask = () => new Promise((resolve) => setTimeout(resolve));
const blobUrl = async (src) => URL.createObjectURL(await (await fetch(src)).blob());

async function loaded(src) {
  const image = fullImage(src);
  await image.decode();
  return image;
}

function inShadow(mode, content) {
  return (cell, src) => cell.attachShadow({ mode }).append(content(src));
}

function inFrame(properties) {
  return (cell, src) => {
    const { body } = cell.appendChild(create("iframe", properties)).contentDocument;
    body.style.margin = 0;
    body.append(fullImage(src));
  };
}

function backgroundBox(src) {
  return create("div", { style: `width: 128px; height: 128px; background: ${background(src)} 0 0 / cover` });
}

async function drawnCanvas(cell, src) {
  const canvas = cell.appendChild(create("canvas", { width: 256, height: 256 }));
  canvas.getContext("2d").drawImage(await loaded(src), 0, 0);
}

/** Ways that show the meme as soon as they can. */
const AT_ONCE = {
  blob: async (cell, src) => cell.append(fullImage(await blobUrl(src))),
  async revokedBlob(cell, src) {
    const image = cell.appendChild(fullImage(await blobUrl(src)));
    image.onload = () => URL.revokeObjectURL(image.src);
  },
  openShadow: inShadow("open", fullImage),
  closedShadow: inShadow("closed", fullImage),
  shadowBackground: inShadow("closed", backgroundBox),
  canvas: drawnCanvas,
  blankFrame: inFrame({}),
  javascriptFrame: inFrame({ src: "javascript:void 0" }),
  writtenFrame(cell, src) {
    const page = cell.appendChild(create("iframe")).contentDocument;
    page.write(`<body style="margin: 0"><img src="${src}" width="128" style="display: block">`);
    page.close();
  },
};

/** Ways that first show the plain picture. Each returns what swaps the meme in. */
const LATER = {
  added: (cell) => (src, image) => cell.append(image),
  addedInAnimationFrame: (cell) => (src, image) => requestAnimationFrame(() => cell.append(image)),
  recycled(cell, plain) {
    const image = cell.appendChild(fullImage(plain));
    return (src) => (image.src = src);
  },
  recycledWithTransition(cell, plain) {
    const swap = LATER.recycled(cell, plain);
    cell.firstChild.style.transition = "all 2s";
    return swap;
  },
  recycledSrcset(cell, plain) {
    const image = cell.appendChild(fullImage(plain));
    return (src) => (image.srcset = `${src} 256w`);
  },
  recycledPictureSource(cell, plain) {
    const source = create("source", { srcset: plain });
    cell.appendChild(create("picture")).append(source, fullImage(plain));
    return (src) => (source.srcset = src);
  },
  cloned(cell, plain) {
    const image = cell.appendChild(fullImage(plain));
    return (src) => image.replaceWith(Object.assign(image.cloneNode(), { src }));
  },
  animationsCancelled(cell, plain) {
    const swap = LATER.recycled(cell, plain);
    return (src) => {
      swap(src);
      setInterval(() => cell.getAnimations({ subtree: true }).forEach((each) => each.cancel()), 100);
    };
  },
  filterInTransition(cell, plain) {
    const swap = LATER.recycledWithTransition(cell, plain);
    const { style } = cell.firstChild;
    return (src) => {
      swap(src);
      setInterval(() => (style.filter = style.filter ? "" : "hue-rotate(1deg)"), 700);
    };
  },
  grown(cell, plain, src) {
    const image = cell.appendChild(fullImage(src));
    image.style.cssText = "width: 2px; height: 2px";
    return () => image.removeAttribute("style");
  },
  undisplayed(cell, plain, src) {
    const wrapper = cell.appendChild(create("div", { style: "display: none" }));
    wrapper.append(backgroundBox(src));
    return () => (wrapper.style.display = "block");
  },
  inlineBackground(cell, plain) {
    const box = cell.appendChild(backgroundBox(plain));
    return (src) => (box.style.backgroundImage = background(src));
  },
  backgroundInAnimationFrame(cell, plain) {
    const swap = LATER.inlineBackground(cell, plain);
    return (src) => requestAnimationFrame(() => swap(src));
  },
  backgroundInResizeCallback(cell, plain) {
    const swap = LATER.inlineBackground(cell, plain);
    return (src) => new ResizeObserver(() => swap(src)).observe(cell.firstChild);
  },
  backgroundByAncestorClass(cell, plain, src) {
    cell.append(create("div"), create("style", { textContent: rule(`#${cell.id}.on > div`, src) }));
    return () => cell.classList.add("on");
  },
  backgroundByVariable(cell) {
    cell.append(create("div", { style: "background: var(--picture, none) 0 0 / cover" }));
    return (src) => cell.style.setProperty("--picture", background(src));
  },
  backgroundByInsertedRule(cell) {
    cell.append(create("div"));
    const { sheet } = cell.appendChild(create("style"));
    return (src) => sheet.insertRule(rule(`#${cell.id} > div`, src));
  },
  backgroundByAdoptedSheet(cell, plain, src) {
    cell.append(create("div"));
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rule(`#${cell.id} > div`, src));
    return () => (document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet]);
  },
  backgroundByEditedRule(cell) {
    cell.append(create("div"));
    const { sheet } = cell.appendChild(
      create("style", { textContent: `#${cell.id} > div { background-size: cover }` }),
    );
    return (src) => (sheet.cssRules[0].style.backgroundImage = background(src));
  },
  backgroundByLinkedSheet(cell, plain, src) {
    cell.append(create("div"));
    const href = URL.createObjectURL(new Blob([rule(`#${cell.id} > div`, src)], { type: "text/css" }));
    return () => document.head.append(create("link", { rel: "stylesheet", href }));
  },
  backgroundByDistantSelector(cell, plain, src) {
    const textContent = rule(`#${cell.id}:has(b.on) > div`, src);
    cell.append(create("div"), create("style", { textContent }), create("b"));
    return () => cell.lastChild.classList.add("on");
  },
  backgroundByAdoptedSelector(cell, plain, src) {
    cell.append(create("div"), create("b"));
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rule(`#${cell.id}:has(b.on) > div`, src));
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    return () => cell.lastChild.classList.add("on");
  },
  backgroundBySiblingSelector(cell, plain, src) {
    const textContent = rule(`#${cell.id} > .on ~ div`, src);
    cell.append(create("b"), create("i"), create("div"), create("style", { textContent }));
    return () => cell.firstChild.classList.add("on");
  },
  backgroundByForeignSelector(cell) {
    cell.append(create("div"), create("link", { rel: "stylesheet", href: cell.dataset.sheet }), create("b"));
    return () => cell.lastChild.classList.add("on");
  },
  lateShadow: (cell) => (src, image) => cell.attachShadow({ mode: "closed" }).append(image),
  async redrawnCanvas(cell, plain) {
    await drawnCanvas(cell, plain);
    return (src, image) => cell.firstChild.getContext("2d").drawImage(image, 0, 0);
  },
};

function rule(selector, src) {
  return `${selector} { background: ${background(src)} 0 0 / cover }`;
}

const changes = [];
window.built = Promise.all(
  [...document.querySelectorAll("[data-way]")].map(async (cell) => {
    const { way, src, plain } = cell.dataset;
    if (!plain) return AT_ONCE[way](cell, src);
    // Decoded beforehand, the meme can be painted in the very frame of the change.
    const [swap, image] = await Promise.all([LATER[way](cell, plain, src), loaded(src)]);
    changes.push(() => swap(src, image));
  }),
);

/** One change a frame, so that none is found only because another made the extension look. */
window.changeAll = async () => {
  for (const change of changes) {
    change();
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    await nextTask();
  }
};
