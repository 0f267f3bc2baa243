// Asks for verdicts: visible images first, then those about to scroll in. The rest wait until they near.

const VISIBLE = 0;
const NEAR = 1;
const FAR = 2;
// By priority. Images that are only near leave room for one that scrolls into view.
const MAX_JOBS = [6, 3];

/** @type {Record<string, Problem>} */
const PROBLEMS = {
  unreadable: { reason: "Its site does not let it be read", remedy: "allow-site" },
  unread_text: { reason: "memeveil cannot read its language", remedy: "show-unread" },
  too_large: { reason: "It is too large to check" },
  damaged: { reason: "The file is damaged" },
  not_an_image: { reason: "Its format is not supported" },
  foreign_animation: { reason: "Its kind of animation is not supported" },
  crashed: { reason: "Checking it failed" },
  timeout: { reason: "Checking it took too long" },
};
/** @type {Problem} */
const OTHER_PROBLEM = { reason: "Something went wrong", remedy: "retry" };

/** The work of getting one verdict. */
class Job {
  #controller = new AbortController();
  signal = this.#controller.signal;
  requestId = 0;

  /** @param {number} priority */
  constructor(priority) {
    this.priority = priority;
  }

  /** @param {number} priority */
  prioritize(priority) {
    if (priority === this.priority) return;
    this.priority = priority;
    backgroundPort.post({ type: "prioritize", id: this.requestId, priority });
  }

  cancel() {
    this.#controller.abort();
    backgroundPort.post({ type: "cancel", id: this.requestId });
  }
}

const queue = new (class {
  /** @type {Map<Picture, Job>} */
  #jobs = new Map();

  /** Brings the work in hand into line with what is on or near the screen. */
  update() {
    const wanted = this.#wanted();
    for (const [picture, job] of this.#jobs) {
      const priority = wanted.get(picture);
      if (priority !== undefined) {
        job.prioritize(priority);
      } else {
        job.cancel();
        this.#jobs.delete(picture);
        picture.asked = false;
      }
    }
    for (const level of [VISIBLE, NEAR]) {
      for (const [picture, priority] of wanted) {
        if (this.#jobs.size >= MAX_JOBS[level]) break;
        if (priority === level && !picture.asked && !this.#jobs.has(picture)) this.#run(picture, priority);
      }
    }
  }

  #wanted() {
    /** @type {Map<Picture, number>} */
    const wanted = new Map();
    if (!mode.filtering || !mode.epoch || document.hidden) return wanted;
    for (const surface of Surface.near) {
      for (const picture of surface.pictures) {
        if (picture.kind === "loading") continue;
        wanted.set(picture, Math.min(surface.priority, wanted.get(picture) ?? FAR));
      }
    }
    return wanted;
  }

  /**
   * @param {Picture} picture
   * @param {number} priority
   */
  async #run(picture, priority) {
    const job = new Job(priority);
    this.#jobs.set(picture, job);
    picture.asked = true;
    try {
      const verdict = await this.#verdictFor(picture, job);
      if (job.signal.aborted) return;
      if (verdict.action !== picture.verdict?.action) picture.revealed = false;
      Object.assign(picture, { verdict, problem: null, passed: picture.asked && verdict.action === "show" });
    } catch (error) {
      if (job.signal.aborted) return;
      Object.assign(picture, { verdict: null, problem: PROBLEMS[codeOf(error)] ?? OTHER_PROBLEM });
    }
    this.#jobs.delete(picture);
    picture.changed();
    this.update();
  }

  /**
   * @param {Picture} picture
   * @param {Job} job
   * @returns {Promise<import("../background/messages.js").Verdict>}
   */
  async #verdictFor(picture, job) {
    try {
      if (picture.verdict)
        return await backgroundPort.request({ type: "lookup", hash: picture.verdict.hash }, job);
    } catch (error) {
      if (codeOf(error) !== "unknown_hash") throw error;
    }
    return picture.ask((material) => ({ type: "judge", material, priority: job.priority }), job);
  }
})();
