// Counts by day, as bars.

import { h } from "./dom.js";
import { counted } from "./words.js";

/**
 * @param {{day: string, count: number}[]} days
 * @param {number} total
 */
export function chart(days, total) {
  const most = Math.max(1, ...days.map(({ count }) => count));
  const named = (/** @type {string} */ day) =>
    new Date(`${day}T12:00`).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  const bars = days.map(({ day, count }) => {
    const title = `${named(day)}: ${count}`;
    const bar = h(
      "li",
      { title, ariaLabel: title, ariaHidden: String(count === 0) },
      count > 0 && h("span", {}, count),
    );
    bar.style.height = `${(100 * count) / most}%`;
    return bar;
  });
  const ends = [named(days[0].day), `${counted(total, "image")} in ${days.length} days`, "Today"];
  return h(
    "figure",
    "chart",
    h("ol", {}, bars),
    h(
      "figcaption",
      {},
      ends.map((text) => h("span", {}, text)),
    ),
  );
}
