// Picks which of one video's frames the daemon reads: those with something new, and not too often.

import { hasNewLettering, hasNewScene, outlineOf } from "./frame-outline.js";
import { Failure } from "./messages.js";

// The least time from one reading to the next, by what is new. It bounds the daemon's work.
const GAP_MS = { lettering: 700, scene: 2000 };
// Enough for a loop, whose second round then costs nothing.
const MOST_TRACES = 48;

/** @typedef {import("./frame-outline.js").Trace} Trace */

export class FrameChoice {
  /** @type {Trace[]} The newest first. */
  #read = [];
  #lastReading = -Infinity;
  #wasUnread = false;

  /**
   * @template Verdict
   * @param {Blob[]} files
   * @param {(files: Blob[]) => Promise<Verdict>} judge
   * @returns {Promise<Verdict | "known" | "later">} "later": something is new, but its turn has not come.
   */
  async look(files, judge) {
    const isFirst = this.#read.length === 0;
    const [chosen, read] = [/** @type {Blob[]} */ ([]), [...this.#read]];
    for (const file of files) {
      const outline = await outlineOf(file);
      const sameWords = read.filter((trace) => !hasNewLettering(outline, trace));
      if (sameWords.some((trace) => !hasNewScene(outline, trace))) continue;
      const gap = GAP_MS[sameWords.length > 0 ? "scene" : "lettering"];
      if (!isFirst && performance.now() - this.#lastReading < gap) return "later";
      chosen.push(file);
      read.unshift(outline.trace);
    }
    if (chosen.length === 0) return "known";
    if (!isFirst) this.#lastReading = performance.now();
    try {
      const verdict = await judge(chosen);
      [this.#read, this.#wasUnread] = [read.slice(0, MOST_TRACES), false];
      return verdict;
    } catch (error) {
      if (!(error instanceof Failure && error.code === "unread_text")) throw error;
      // A caption that is fading in cannot be read either, so it gets a second look.
      const isSure = isFirst || this.#wasUnread;
      this.#wasUnread = true;
      if (!isSure) return "later";
      this.#read = read.slice(0, MOST_TRACES);
      throw error;
    }
  }
}
