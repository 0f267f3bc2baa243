export const OWN_ORIGIN = chrome.runtime.getURL("");
export const IS_FIREFOX = OWN_ORIGIN.startsWith("moz-extension:");

// Chromium gives private windows a worker of their own, so that its requests leave no trace in the
// profile. The two share storage and network rules.
export const IS_PRIVATE_WORKER = chrome.extension.inIncognitoContext && !IS_FIREFOX;

/** For calls about a tab or frame that may have closed since. */
export function ignore() {}

// Firefox has neither.
export const { offscreen, pageCapture } = chrome;
