// A synthetic home folder of agents' sessions, with `truth.json` to check answers against.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { say } from "../../../scripts/lib/process.mjs";
import { FORMATS } from "./formats/index.mjs";

/**
 * @typedef {import("./plan.mjs").Recipe} Recipe
 * @typedef {{ id: string, agent: string, path: string, bytes: number, prompts: number }} Session
 * @typedef {{ kind: string, agent: string, query: string, session: string, path: string }} Needle
 * @typedef {{ home: string, truth: Truth }} Corpus
 */

/**
 * @typedef {object} Truth
 * @property {number} seed
 * @property {number} bytes
 * @property {number} session_count
 * @property {string} text_digest Equal digests and seeds mean equal corpora.
 * @property {Session} giant
 * @property {Session[]} sessions
 * @property {Needle[]} needles
 * @property {Record<"rare" | "common" | "phrase" | "prefix" | "chinese", string>} queries
 */

const TRUTH = "truth.json";
const MAX_WORKERS = 4;
const QUERIES = { common: "the", phrase: "the following", prefix: "conf", chinese: "文件" };

/**
 * The mix of Claude Code and Codex that most figures are measured on.
 * @param {{ seed: number, text: string[] }} options
 * @param {number} megabytes
 * @returns {Recipe}
 */
export function mixedRecipe({ seed, text }, megabytes, sessions = Math.max(40, 2 * megabytes)) {
  return { seed, text, megabytes, sessions };
}

/**
 * Sessions of one agent, a fifth as much as the main corpus.
 * @param {{ seed: number, text: string[], size: number }} options
 * @param {string} format
 * @returns {Recipe}
 */
export function singleFormatRecipe(options, format, sessionsPerMegabyte = 2) {
  const megabytes = Math.ceil(options.size / 5);
  return { ...mixedRecipe(options, megabytes, sessionsPerMegabyte * megabytes), format };
}

/**
 * Makes the corpus under `folder`, unless this generator already has.
 * @param {string} folder
 * @param {Recipe} recipe
 * @returns {Promise<Corpus>}
 */
export async function corpusFor(folder, recipe) {
  const name = `${recipe.format ?? "mixed"}-${recipe.megabytes}mb-${recipe.sessions}-seed${recipe.seed}`;
  const home = join(folder, "corpora", `${name}-${digest([...recipe.text, ...generatorSource()])}`);
  if (!existsSync(join(home, TRUTH))) {
    say(`Writing ${recipe.sessions} sessions, ${recipe.megabytes} MB, to ${home}`);
    rmSync(home, { recursive: true, force: true });
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, TRUTH), JSON.stringify(await generate(home, recipe)));
  }
  return open(home);
}

/**
 * Takes in a corpus that was made elsewhere. It is copied, since scratch homes link to its files.
 * @param {string} folder
 * @param {string} source
 */
export function adoptedCorpus(folder, source) {
  const truth = readFileSync(join(source, TRUTH), "utf8");
  const home = join(folder, "corpora", `adopted-${digest([truth])}`);
  if (!existsSync(join(home, TRUTH))) {
    say(`Copying ${source} to ${home}`);
    cpSync(source, home, { recursive: true, preserveTimestamps: true, filter: (path) => !path.endsWith(TRUTH) });
    writeFileSync(join(home, TRUTH), truth);
  }
  return open(home);
}

/** @type {(home: string) => Corpus} */
function open(home) {
  return { home, truth: JSON.parse(readFileSync(join(home, TRUTH), "utf8")) };
}

/** @type {(home: string, recipe: Recipe) => Promise<Truth>} */
async function generate(home, recipe) {
  const workerData = { home, recipe, claimed: new Int32Array(new SharedArrayBuffer(4)) };
  const share = async () =>
    (await once(new Worker(new URL("worker.mjs", import.meta.url), { workerData }), "message"))[0];
  const workers = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(recipe.megabytes / 300));
  const shares = await Promise.all(Array.from({ length: workers }, share));
  const written = shares.flatMap((share) => share.written).sort((a, b) => a.index - b.index);
  /** @type {Session[]} */
  const sessions = written.map(({ session }) => session);
  const needles = written.flatMap(({ needle }) => needle ?? []);
  if (recipe.format) await FORMATS[recipe.format].finish(home, sessions);
  return {
    seed: recipe.seed,
    bytes: sessions.reduce((sum, { bytes }) => sum + bytes, 0),
    session_count: sessions.length,
    text_digest: shares[0].digest,
    giant: sessions[0],
    queries: { rare: needles[0]?.query, ...QUERIES },
    needles,
    sessions,
  };
}

function generatorSource() {
  const folder = import.meta.dirname;
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  return paths
    .filter((path) => statSync(path).isFile())
    .sort()
    .map((path) => readFileSync(path, "utf8"));
}

/** @param {string[]} texts */
function digest(texts) {
  return createHash("sha256").update(texts.join("\0")).digest("hex").slice(0, 8);
}
