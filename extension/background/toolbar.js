// What the badge, the popup and the options page show.

import { link } from "./link.js";
import { canShowUnchecked, coveringSite, isOff, ruleFor } from "./mode.js";
import { ignore } from "./platform.js";
import { summarize } from "./wording.js";

const BADGE_COLORS = { good: "#4b46c9", idle: "#5f6672", bad: "#b3261e" };

/**
 * @param {import("./frame.js").Frame[]} frames Those of one tab.
 * @param {boolean} hasAccess
 * @returns {import("./messages.js").Overview & {summary: ReturnType<typeof summarize>}}
 */
export function overviewOf(frames, hasAccess) {
  const counts = { blocked: 0, shown: 0, waiting: 0, unchecked: 0 };
  for (const name of /** @type {(keyof typeof counts)[]} */ (Object.keys(counts))) {
    for (const frame of frames) counts[name] += frame.counts[name];
  }
  const place = frames.findLast((frame) => frame.sender.frameId === 0)?.place;
  return {
    phase: link.phase,
    summary: summarize({ hasAccess, siteIsOff: Boolean(place && isOff(place.site)) }),
    policy: link.policy,
    canSet: Boolean(link.connection && link.policy),
    canShowUnchecked: canShowUnchecked(),
    hasAccess,
    page: place
      ? {
          site: place.site,
          private: place.private,
          inherited: ruleFor(place.site.replace(/^[^.]*\.?/, "")),
          coveredBy: coveringSite(place.site),
          counts,
        }
      : null,
  };
}

/**
 * @param {ReturnType<typeof overviewOf>} overview
 * @param {number} [tabId] Without it, sets what tabs show by default.
 */
export function showBadge({ summary, page }, tabId) {
  const blocked = page?.counts.blocked ?? 0;
  Promise.all([
    chrome.action.setBadgeText({ tabId, text: summary.badge || (blocked ? String(blocked) : "") }),
    chrome.action.setBadgeBackgroundColor({ tabId, color: BADGE_COLORS[summary.tone] }),
    chrome.action.setBadgeTextColor({ tabId, color: "#ffffff" }),
    chrome.action.setTitle({ tabId, title: `${summary.headline}. ${summary.advice}`.trim() }),
  ]).catch(ignore);
}
