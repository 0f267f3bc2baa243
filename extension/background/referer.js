// Gives one of the extension's own requests a Referer, which fetch() cannot. No rule touches a page's request.

import { IS_PRIVATE_WORKER, OWN_ORIGIN } from "./platform.js";

// Chromium's two workers share one set of rules.
let lastId = IS_PRIVATE_WORKER ? 2 ** 30 : 0;

/**
 * @template T
 * @param {URL} url
 * @param {URL} page
 * @param {() => Promise<T>} work Requests for exactly that address name the page's origin while it lasts.
 */
export async function withReferer(url, page, work) {
  const id = ++lastId;
  /** @type {chrome.declarativeNetRequest.Rule} */
  const rule = {
    id,
    action: {
      type: "modifyHeaders",
      requestHeaders: [{ header: "Referer", operation: "set", value: `${page.origin}/` }],
    },
    condition: {
      urlFilter: `|${url.href.replace(/[|^]/g, "*")}|`,
      initiatorDomains: [new URL(OWN_ORIGIN).hostname],
      resourceTypes: ["xmlhttprequest"],
    },
  };
  // A worker that was stopped may have left a rule of this id behind.
  await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: [id], addRules: [rule] });
  try {
    return await work();
  } finally {
    chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: [id] });
  }
}
