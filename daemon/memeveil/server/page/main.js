// Signs in, follows the daemon's state, and shows one view at a time.

import { ApiError, api, signIn } from "./api.js";
import { browsersView } from "./browsers.js";
import { h, redraw } from "./dom.js";
import { filterView } from "./filter.js";
import { homeView } from "./home.js";
import { inspectView } from "./inspect.js";
import { lockView, unlockView } from "./lock.js";
import { moderateView } from "./moderate.js";
import { reviewView } from "./review.js";
import { loadSettings, state } from "./state.js";
import { statusBar } from "./status-bar.js";
import { systemView } from "./system.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {() => import("./dom.js").Child[]} draw
 * @property {() => unknown} [shows] The part of the status that it shows.
 * @property {() => void} [update] Follows the status without drawing again, which would shut an open list.
 * @property {() => void} [forget] Drops what it holds, when it is left or the page locks.
 */

/** @type {Record<string, View>} */
const VIEWS = {
  home: homeView,
  filter: filterView,
  browsers: browsersView,
  review: reviewView,
  try: inspectView,
  moderate: moderateView,
  lock: lockView,
  system: systemView,
};

const [nav, header, main] = ["nav", "header", "main"].map(
  (tag) => /** @type {HTMLElement} */ (document.querySelector(tag)),
);
/** @type {View | undefined} */
let current;
const drawn = { view: "", frame: "" };

function draw() {
  const { status, settings } = state;
  const name = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "home";
  const view = status.unlocked ? VIEWS[name] : unlockView;
  const frame = JSON.stringify([name, { ...status, stamp: 0, progress: 0, detail: "" }]);
  if (frame !== drawn.frame) {
    redraw(header, statusBar());
    redraw(nav, status.unlocked ? Object.keys(VIEWS).map((each) => linkTo(each, name)) : []);
  }
  const content = JSON.stringify([view.title, status.unlocked && settings, view.shows?.()]);
  const isNew = view !== current;
  if (isNew) current?.forget?.();
  if (content !== drawn.view) redraw(main, [h("h1", {}, view.title), ...view.draw()]);
  if (isNew)
    /** @type {HTMLElement} */ (main.querySelector("input[autofocus]") ?? main).focus({
      preventScroll: true,
    });
  view.update?.();
  document.title = `${view.title} · memeveil`;
  current = view;
  Object.assign(drawn, { view: content, frame });
}

/**
 * @param {string} name
 * @param {string} shown
 */
function linkTo(name, shown) {
  const waiting = name === "review" && state.status.unanswered > 0;
  const properties = { id: `to-${name}`, href: `#${name}`, ariaCurrent: name === shown ? "page" : null };
  return h("a", properties, VIEWS[name].title, waiting && h("span", "count", state.status.unanswered));
}

async function follow() {
  await signIn();
  for (;;) {
    const status = await api("GET status", undefined, { since: state.status.stamp });
    try {
      if (status.unlocked) await loadSettings();
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "locked")) throw error;
      status.unlocked = false;
    }
    state.status = status;
    draw();
  }
}

/** @param {ApiError} error */
function signedOut(error) {
  state.draw = () => {};
  for (const part of [nav, header]) part.replaceChildren();
  main.replaceChildren(
    h("h1", {}, error.code === "gone" ? "memeveil is not running" : "This page has expired"),
    h("p", {}, "Open memeveil from your applications menu, its tray icon or the extension's popup."),
  );
}

state.draw = () => {
  drawn.view = "";
  draw();
};
addEventListener("hashchange", () =>
  location.hash.startsWith("#ticket=") ? location.reload() : state.draw(),
);
follow().catch(signedOut);
