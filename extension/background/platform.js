export const OWN_ORIGIN = chrome.runtime.getURL("");
export const IS_FIREFOX = OWN_ORIGIN.startsWith("moz-extension:");

/** For calls about a tab or frame that may have closed since. */
export function ignore() {}
