// Which sessions a corpus has, and how large each is.
import { GIANT_NEEDLE, NEEDLE_KINDS } from "./needles.mjs";

/**
 * @typedef {object} Recipe
 * @property {number} seed
 * @property {string[]} text Folders to take the text from.
 * @property {number} megabytes
 * @property {number} sessions
 * @property {string} [format] Writes every session this way, with no giant and no needles.
 */

/** @typedef {{ agent: string, budget: number, needle?: string }} Slot */

/** What the needles and the turns that overshoot their budgets add. */
const NEEDLE_BYTES = 3_300_000;

/**
 * Sizes spread as in real homes, and the first session is a giant with a tenth of all bytes.
 * @param {Recipe} recipe
 * @param {import("./random.mjs").Random} random
 * @returns {Slot[]}
 */
export function planSessions({ megabytes, sessions, format }, random) {
  const total = megabytes * 1e6;
  /** @type {(count: number, bytes: number) => number[]} */
  const budgets = (count, bytes) => {
    const weights = Array.from({ length: count }, () => Math.min(random.logNormal(1.6), 150));
    const scale = bytes / weights.reduce((sum, weight) => sum + weight);
    return weights.map((weight) => Math.floor(weight * scale));
  };
  if (format) return budgets(sessions, total).map((budget) => ({ agent: format, budget }));

  const planted = ["claude", "codex"].flatMap((agent) => NEEDLE_KINDS.map((needle) => ({ agent, needle })));
  const others = budgets(sessions - 1, 0.9 * total - NEEDLE_BYTES).map((budget, index) => ({
    budget,
    ...(planted[index] ?? { agent: random.chance(0.7) ? "claude" : "codex" }),
  }));
  return [{ agent: "claude", budget: total / 10, needle: GIANT_NEEDLE }, ...others];
}

/**
 * @param {Recipe} recipe
 * @param {import("./text.mjs").Text} text
 * @param {import("./random.mjs").Random} random
 */
export function planProjects({ megabytes }, { languages }, random) {
  const weights = languages.map((files) => Math.sqrt(files.length));
  const someFiles = () => random.shuffled(random.weighted(languages, weights)).slice(0, 400);
  return Array.from({ length: Math.max(8, Math.floor(megabytes / 25)) }, (_, index) => ({
    cwd: `/home/dev/code/${random.pick(["atlas", "billing", "cli", "gateway", "mobile", "web"])}-${index}`,
    files: [someFiles(), someFiles(), someFiles()].flat(),
  }));
}
