// Fetches a file that the page may show but not read. It sends no cookies, and reaches no private
// host for a public page.

import { isLiteral, isPrivate } from "./hosts.js";
import { Failure } from "./messages.js";
import { guarded, withRule } from "./network-rules.js";

const PATIENCE_MS = 30_000;

/**
 * Who wants the file. The browser vouches for all of it; the page has no say.
 * @typedef {{frame: URL, top: URL}} Asker
 */

/**
 * Hands the file to `accept`. If the host refuses, or `accept` finds a stand-in for the real file,
 * tries once more with the page's origin as the Referer.
 * @template T
 * @param {string} address
 * @param {Asker} asker
 * @param {AbortSignal} signal
 * @param {number} maxBytes
 * @param {(file: Blob) => Promise<T>} accept
 * @returns {Promise<T>}
 */
export async function download(address, asker, signal, maxBytes, accept) {
  const url = new URL(address);
  url.hash = ""; // It is never sent, but network rules are matched against it.
  if (!mayFetch(url, asker)) throw new Failure("unreadable");
  await guarded;
  const get = () => fetchBounded(url, signal, maxBytes);
  const barred = url.protocol !== "file:" && (isLiteral(url.hostname) || isPrivate(url.hostname));
  const attempt = barred ? () => withRule(url, { type: "allow" }, get) : get;
  try {
    return await accept(await attempt());
  } catch (error) {
    const mayRefer = isWeb(asker.frame) && (asker.frame.protocol === "http:" || url.protocol === "https:");
    if (!(error instanceof Failure && error.code === "unreadable" && mayRefer)) throw error;
    signal.throwIfAborted();
    const requestHeaders = [{ header: "Referer", operation: "set", value: `${asker.frame.origin}/` }];
    return accept(await withRule(url, { type: "modifyHeaders", requestHeaders }, attempt));
  }
}

/** @param {URL} url */
const isWeb = (url) => url.protocol === "http:" || url.protocol === "https:";

/**
 * @param {URL} url
 * @param {Asker} asker
 */
function mayFetch(url, { frame, top }) {
  if (url.protocol === "file:") return frame.protocol === "file:";
  if (!isWeb(url) || url.username || url.password) return false;
  const isLocal = (/** @type {URL} */ page) =>
    page.protocol === "file:" || (isWeb(page) && isPrivate(page.hostname));
  return !isPrivate(url.hostname) || (isLocal(frame) && isLocal(top));
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @param {number} maxBytes
 */
async function fetchBounded(url, signal, maxBytes) {
  let bytes = 0;
  const bound = new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.byteLength;
      if (bytes > maxBytes) throw new Error("too large");
      controller.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(url, {
      credentials: "omit",
      referrerPolicy: "no-referrer",
      // This cache is on disk, and shared by all sites and by private windows.
      cache: "no-store",
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]),
    });
    if (!response.ok || !response.body) throw new Error("refused");
    const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
    return await new Response(response.body.pipeThrough(bound), { headers }).blob();
  } catch {
    throw new Failure(bytes > maxBytes ? "too_large" : "unreadable");
  }
}
