import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";

/**
 * @typedef {object} Setting
 * @property {string} home
 * @property {string} cwd The project folder.
 * @property {(seconds?: number) => string} tick Moves the conversation's clock on and gives the time.
 */

/** How long the user takes over a prompt, in seconds. */
export const TYPING_TIME = 75;

/**
 * @param {string} path
 * @param {object[]} records
 */
export function appendJsonLines(path, records) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

export function randomId(prefix = "") {
  return prefix + randomBytes(8).toString("hex");
}
