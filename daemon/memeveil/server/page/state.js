// What the daemon last said, and which profile is being looked at.

import { api } from "./api.js";
import { say } from "./dom.js";

/**
 * @typedef {object} Status
 * @property {"preparing" | "ready" | "broken"} state
 * @property {string} detail
 * @property {string} notice
 * @property {string} provider
 * @property {number | null} progress
 * @property {number} stamp
 * @property {number} blocked_today
 * @property {number} unanswered
 * @property {number | null} paused_until
 * @property {string[]} paused_profiles
 * @property {boolean | null} starts_at_login
 * @property {boolean} has_pin
 * @property {boolean} unlocked
 */

/** @typedef {string | number} Strictness A preset, "off", or a false-alarm rate. */

/**
 * @typedef {object} Profile
 * @property {string} name
 * @property {Strictness} strictness
 * @property {Record<string, Strictness>} categories
 * @property {Record<string, string>} actions
 * @property {Record<string, Strictness>} sites
 * @property {string[]} topics
 * @property {string} unchecked
 * @property {string} waiting
 * @property {boolean} keeps_log
 * @property {boolean} trusted
 * @property {boolean} built_in
 * @property {number} corrections
 */

/** @typedef {{harmless_memes_flagged: number, ordinary_images_flagged: number | null}} Alarms */
/**
 * @typedef {Alarms & {false_alarm_rate: number, thresholds: Record<string, number>,
 *   caught: Record<string, number>, alone?: Record<string, Alarms & {caught: number}>}} Point
 */

/**
 * @typedef {object} Settings
 * @property {Profile[]} profiles
 * @property {{id: string, name: string, profile: string, connected: boolean, last_seen: number}[]} browsers
 * @property {string[]} tokens
 * @property {Record<string, number>} presets
 * @property {string[]} ready_made
 * @property {string} device
 * @property {{name: string, folder: string, problem: string, categories: string[], points: Point[],
 *   topic_alarms: Record<string, number>}} pack
 */

export const state = {
  status: /** @type {Status} */ ({ stamp: -1 }),
  settings: /** @type {Settings} */ ({}),
  chosen: "",
  /** Draws the current view again. */
  draw() {},
};

let saving = Promise.resolve();
let unsaved = 0;

export async function loadSettings() {
  const settings = await api("GET settings");
  // An answer from before a change would put its control back for a moment.
  if (unsaved === 0) state.settings = settings;
}

/** @param {string} name */
export const profileNamed = (name) => state.settings.profiles.find((profile) => profile.name === name);

export function chosenProfile() {
  const { browsers, profiles } = state.settings;
  return profileNamed(state.chosen) ?? profileNamed(browsers[0]?.profile) ?? profiles[0];
}

/** @param {Partial<Profile>} changes Shown at once, and taken back if the daemon refuses them. */
export async function saveProfile(changes) {
  const { name } = Object.assign(chosenProfile(), changes);
  state.draw();
  unsaved++;
  const saved = saving.then(() => api("PATCH profile", changes, { name })).finally(() => unsaved--);
  saving = saved.catch(() => {});
  try {
    await saved;
    say("Saved");
  } finally {
    await loadSettings();
    state.draw();
  }
}

/** @param {Strictness} strictness */
export const rateOf = (strictness) =>
  typeof strictness === "number" ? strictness : (state.settings.presets[strictness] ?? 0);

/** @param {Strictness} strictness The pack's step that the daemon uses for it. */
export function pointFor(strictness) {
  const { points } = state.settings.pack;
  return points.findLast((point) => point.false_alarm_rate <= rateOf(strictness)) ?? points[0];
}
