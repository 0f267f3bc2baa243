// Browser-enforced rules for the extension's own requests. They never touch a page's.
// fetch() cannot inspect a redirect, so only a rule can stop one that leads into a private network.

import { PRIVATE_DOMAINS } from "./hosts.js";
import { IS_PRIVATE_WORKER, OWN_ORIGIN } from "./platform.js";

const rules = chrome.declarativeNetRequest;
const OWN_REQUESTS = { initiatorDomains: [new URL(OWN_ORIGIN).hostname], resourceTypes: ["xmlhttprequest"] };

// Every literal address is barred, public or not: a request that may go to one brings its own rule.
const BARRED = [
  { regexFilter: "^https?://([^/]*@)?[0-9.]+[:/]" },
  { regexFilter: "^https?://([^/]*@)?\\[" },
  { regexFilter: "^https?://([^/]*@)?[^./]+\\.?(:[0-9]+)?/" },
  { requestDomains: PRIVATE_DOMAINS.flatMap((domain) => [domain, `${domain}.`]) },
];

const PRIVATE_IDS = 2 ** 30;
let lastId = IS_PRIVATE_WORKER ? PRIVATE_IDS : BARRED.length;

/**
 * @param {number} id
 * @param {number} priority
 * @param {object} action
 * @param {object} condition
 */
const rule = (id, priority, action, condition) =>
  /** @type {chrome.declarativeNetRequest.Rule} */ ({
    id,
    priority,
    action,
    condition: { ...OWN_REQUESTS, ...condition },
  });

/** Resolves once the guard stands. It also clears what a stopped worker left behind. */
export const guarded = rules.getSessionRules().then((old) => {
  const addRules = BARRED.map((condition, index) => rule(index + 1, 1, { type: "block" }, condition));
  const leftovers = old.filter(({ id }) => id > BARRED.length && id > PRIVATE_IDS === IS_PRIVATE_WORKER);
  // The other worker may have raised the guard since, and an id that is in use is refused.
  const removeRuleIds = [...addRules, ...leftovers].map(({ id }) => id);
  return rules.updateSessionRules({ removeRuleIds, addRules });
});

/**
 * Applies an action to requests for exactly one address, for as long as `work` takes.
 * @template T
 * @param {URL} url
 * @param {{type: "allow"} | {type: "modifyHeaders", requestHeaders: object[]}} action
 * @param {() => Promise<T>} work
 */
export async function withRule(url, action, work) {
  await guarded;
  const id = ++lastId;
  const urlFilter = `|${url.href.replace(/[|^]/g, "*")}|`;
  // An "allow" rule silences header rules of its own priority or lower.
  const priority = action.type === "allow" ? 2 : 3;
  await rules.updateSessionRules({ addRules: [rule(id, priority, action, { urlFilter })] });
  try {
    return await work();
  } finally {
    // Not awaited: the caller may have a socket to listen to.
    rules.updateSessionRules({ removeRuleIds: [id] });
  }
}
