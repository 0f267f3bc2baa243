// Runs work after the page's last change to a frame and before that frame is painted.
//
// requestAnimationFrame is too early: the page's own callbacks may follow. Resize observers come after
// those, with layout done, and run again for any element deeper than the last one they reported. So a
// fresh observation of a very deep, detached element is always delivered in the current frame.

const beforePaint = (() => {
  const DEPTH = 128;
  const chain = [createElement("i")];
  while (chain.length < DEPTH) chain.unshift(chain[0].appendChild(createElement("i")));

  /** @type {Set<() => void>} */
  const due = new Set();
  const observer = new ResizeObserver(() => {
    // Work that is asked for meanwhile joins the set, and so runs in this pass too.
    for (const work of due) {
      due.delete(work);
      try {
        work();
      } catch (error) {
        console.error("memeveil:", error);
      }
    }
    observer.disconnect();
  });

  /** @param {() => void} work Runs once, however often it is asked for. */
  return (work) => {
    if (due.size === 0) observer.observe(chain[0]);
    due.add(work);
  };
})();
