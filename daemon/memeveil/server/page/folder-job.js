// Works through a chosen folder's files one at a time, with a bar and a way to stop.

import { ApiError } from "./api.js";
import { button, row } from "./controls.js";
import { h } from "./dom.js";
import { state } from "./state.js";

export const MOST_BYTES = 64 * 2 ** 20;
const UNLOCK_CHECK_MS = 300;

/** @param {File[]} files Returns them by their paths within the folder, cut off just past the limit. */
export const byName = (files) =>
  new Map(
    files
      .map(
        (file) =>
          /** @type {[string, Blob]} */ ([
            file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name,
            file.slice(0, MOST_BYTES + 1),
          ]),
      )
      .sort(([a], [b]) => a.localeCompare(b)),
  );

/** It outlives a redraw, another view and the lock, since a large folder takes long. */
export class FolderJob {
  done = 0;
  /** Why it ended early, if it did. */
  problem = "";
  #isRunning = true;
  #bar = h("progress", { ariaLabel: "Images judged" });
  #controls = row(
    this.#bar,
    button("Stop", () => this.stop()),
  );

  /** @param {number} total */
  constructor(total) {
    this.total = this.#bar.max = total;
  }

  /** Its bar, or null once it has ended. */
  get progress() {
    return this.#isRunning ? this.#controls : null;
  }

  stop() {
    this.#isRunning = false;
  }

  /** @param {(index: number) => Promise<unknown>} work */
  async run(work) {
    state.draw();
    while (this.#isRunning && this.done < this.total) {
      try {
        await work(this.done);
        this.#bar.value = ++this.done;
      } catch (error) {
        if (error instanceof ApiError && error.code === "locked") await this.#unlocked();
        else [this.problem, this.#isRunning] = [/** @type {Error} */ (error).message, false];
      }
    }
    this.stop();
  }

  async #unlocked() {
    do await new Promise((resolve) => setTimeout(resolve, UNLOCK_CHECK_MS));
    while (!state.status.unlocked && this.#isRunning);
  }
}
