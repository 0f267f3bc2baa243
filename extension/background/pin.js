// Asks for the PIN in a window of the extension's own, where no web page can see what is typed.

import { Failure, outcomeOf } from "./messages.js";

const OPENING_MS = 30_000;

/** @typedef {(proof: {pin?: string}) => Promise<any>} Attempt */
/**
 * @typedef {object} Prompt
 * @property {string} purpose
 * @property {Attempt} attempt
 * @property {(result: unknown) => void} resolve
 * @property {() => void} cancel
 */

/** @type {Map<string, Prompt>} Those whose window has not opened yet, by its port's name. */
const opening = new Map();

/**
 * Tries without the PIN first, since only the daemon knows what needs it. The PIN is never kept.
 * @param {string} purpose Ends the sentence "Enter the PIN to".
 * @param {Attempt} attempt
 */
export async function withPin(purpose, attempt) {
  try {
    return await attempt({});
  } catch (error) {
    if (!(error instanceof Failure && error.code === "locked")) throw error;
  }
  const name = `pin-${crypto.randomUUID()}`;
  return new Promise((resolve, reject) => {
    const cancel = () => reject(new Failure("locked", "That needs the PIN."));
    opening.set(name, { purpose, attempt, resolve, cancel });
    setTimeout(() => opening.delete(name) && cancel(), OPENING_MS);
    const url = chrome.runtime.getURL(`ui/pin.html#${name}`);
    chrome.windows.create({ url, type: "popup", width: 400, height: 280 });
  });
}

/** @param {chrome.runtime.Port} port */
export function servePinWindow(port) {
  const prompt = opening.get(port.name);
  if (!prompt) return port.disconnect();
  opening.delete(port.name);
  let isOpen = true;
  port.postMessage({ purpose: prompt.purpose });
  port.onDisconnect.addListener(() => {
    isOpen = false;
    prompt.cancel();
  });
  port.onMessage.addListener(async ({ pin }) => {
    const { result, error } = await outcomeOf(prompt.attempt({ pin }));
    if (error) return isOpen && port.postMessage({ problem: error.message });
    prompt.resolve(result);
    port.disconnect();
  });
}
