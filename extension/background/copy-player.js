// Plays silent copies of videos, and draws their frames. It needs a document.

import { Failure } from "./messages.js";

const FRAME_PIXELS = 840 * 480;
const PATIENCE_MS = 15_000;
// A copy that follows a playing video is moved only when it has drifted this many seconds.
const DRIFT = 0.5;
const PAUSE_AFTER_MS = 2000;
const CLOSE_AFTER_MS = 30_000;

/** @type {Map<string, {video: HTMLVideoElement, timers: ReturnType<typeof setTimeout>[]}>} */
const players = new Map();

/**
 * @param {import("./messages.js").Copy} copy
 * @param {boolean} isWhole Whether to fetch the whole file first.
 * @returns {Promise<string[]>}
 */
export async function copyFrames({ url, times, rate }, isWhole) {
  const player = players.get(url) ?? { video: document.createElement("video"), timers: [] };
  const { video } = player;
  players.set(url, player);
  player.timers.forEach(clearTimeout);
  try {
    if (!video.src) {
      const src = isWhole ? URL.createObjectURL(await (await fetch(url)).blob()) : url;
      await settled(Object.assign(video, { muted: true, preload: "auto", src }), "loadeddata");
    }
    const frames = [];
    for (const time of times) {
      if (!rate || Math.abs(video.currentTime - time) > DRIFT) {
        await settled(Object.assign(video, { currentTime: time }), "seeked");
      }
      if (Math.abs(video.currentTime - time) > 2 * DRIFT) throw new Failure("unreadable");
      frames.push(frameOf(video));
    }
    if (rate && !video.ended)
      Object.assign(video, { playbackRate: rate })
        .play()
        .catch(() => {});
    else video.pause();
    player.timers = [setTimeout(() => video.pause(), PAUSE_AFTER_MS), setTimeout(close, CLOSE_AFTER_MS, url)];
    if (/^(blob|data):/.test(url)) close(url);
    return frames;
  } catch (error) {
    close(url);
    throw error;
  }
}

/** @param {string} url */
function close(url) {
  const { video } = players.get(url) ?? {};
  players.delete(url);
  URL.revokeObjectURL(video?.src ?? "");
  video?.removeAttribute("src");
  video?.load();
}

/** @param {HTMLVideoElement} video */
function frameOf(video) {
  const scale = Math.min(1, Math.sqrt(FRAME_PIXELS / (video.videoWidth * video.videoHeight)));
  const [width, height] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(video, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.85);
}

/**
 * @param {HTMLVideoElement} video
 * @param {string} type
 */
function settled(video, type) {
  const done = new AbortController();
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Failure("unreadable"));
    video.addEventListener(type, resolve, { signal: done.signal });
    video.addEventListener("error", fail, { signal: done.signal });
    setTimeout(fail, PATIENCE_MS);
  }).finally(() => done.abort());
}
