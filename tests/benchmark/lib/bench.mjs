// What every part of the benchmark is given.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { adoptedCorpus, corpusFor, mixedRecipe } from "../corpus/index.mjs";
import { killPrograms } from "./program.mjs";

/**
 * @typedef {import("./options.mjs").Options} Options
 * @typedef {import("../corpus/index.mjs").Corpus} Corpus
 * @typedef {object} Bench
 * @property {Options} options
 * @property {string} binaries
 * @property {string} folder Lasts between runs.
 * @property {string} scratch Deleted after the part.
 * @property {(recipe?: import("../corpus/index.mjs").Recipe) => Promise<Corpus>} corpus By default, the main one.
 */

/**
 * @typedef {object} Part
 * @property {(bench: Bench) => Promise<unknown>} [prepare] Installs and generates, before anything is measured.
 * @property {(bench: Bench) => Promise<import("./report.mjs").Table[]>} measure
 */

/** @type {Record<string, string>} */
export const PARTS = {
  peers: "../parts/peers.mjs",
  operations: "../parts/operations.mjs",
  transfer: "../parts/transfer.mjs",
  readers: "../parts/readers.mjs",
  growth: "../parts/growth.mjs",
  window: "../window.mjs",
};

/**
 * @template T
 * @param {string} name
 * @param {Options} options
 * @param {(part: Part, bench: Bench) => Promise<T>} use
 */
export async function withPart(name, options, use) {
  const { folder, binaries = "" } = options;
  mkdirSync(folder, { recursive: true });
  // Beside the corpora, because hard links cannot cross file systems.
  const scratch = mkdtempSync(join(folder, "scratch-"));
  /** @type {Bench["corpus"]} */
  const corpus = async (recipe) =>
    !recipe && options.corpus
      ? adoptedCorpus(folder, options.corpus)
      : corpusFor(folder, recipe ?? mixedRecipe(options, options.size));
  const cleanUp = () => {
    killPrograms();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  process.on("exit", cleanUp);
  try {
    return await use(await import(PARTS[name]), { options, binaries, folder, scratch, corpus });
  } finally {
    process.off("exit", cleanUp);
    cleanUp();
  }
}
