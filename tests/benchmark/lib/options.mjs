import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { Failure, ROOT } from "../../../scripts/lib/process.mjs";
import { PARTS } from "./bench.mjs";

/** @typedef {ReturnType<typeof parseOptions>} Options */

const USAGE = `Usage: npm run benchmark -- [PART...] [OPTION...]
Parts: ${Object.keys(PARTS).join(", ")} (all by default)
  --binaries FOLDER  Measures these instead of building a release
  --folder FOLDER    Keeps corpora, tools and results there (target/benchmark)
  --seed N           Seeds the corpora (1)
  --size MB          The main corpus's size, 10 or more (1000)
  --text FOLDER      Takes the corpora's text from there; may be repeated
  --corpus FOLDER    Uses this home, with its truth.json, as the main corpus
  --growth MB,MB     The sizes that growth compares (10,1000,10000)
  --small N          The number of small sessions that growth adds, or 0 (50000)
  --prepare          Builds, installs and generates, and measures nothing`;

/** The needles alone take 4 MB. */
const SMALLEST_MB = 10;

/** @param {string[]} args */
export function parseOptions(args) {
  const { values, positionals } = parse(args);
  if (values.help) throw new Failure(USAGE, 0);
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Failure(`There is no part named ${unknown}.\n${USAGE}`, 2);
  return {
    parts: positionals.length ? positionals : Object.keys(PARTS),
    binaries: values.binaries && holding(values.binaries, "threadkeep"),
    corpus: values.corpus && holding(values.corpus, "truth.json"),
    folder: absolute(values.folder),
    text: values.text.map((folder) => holding(folder, "")),
    seed: whole("seed", values.seed, 0),
    size: whole("size", values.size, SMALLEST_MB),
    growth: values.growth.split(",").map((size) => whole("growth", size, SMALLEST_MB)),
    small: values.small === "0" ? 0 : whole("small", values.small, 1000),
    onlyPrepare: values.prepare,
  };
}

/** @param {string[]} args */
function parse(args) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        binaries: { type: "string" },
        corpus: { type: "string" },
        folder: { type: "string", default: join(ROOT, "target/benchmark") },
        text: { type: "string", multiple: true, default: [] },
        seed: { type: "string", default: "1" },
        size: { type: "string", default: "1000" },
        growth: { type: "string", default: "10,1000,10000" },
        small: { type: "string", default: "50000" },
        prepare: { type: "boolean", default: false },
        help: { type: "boolean", short: "h" },
      },
    });
  } catch (error) {
    throw new Failure(`${/** @type {Error} */ (error).message}\n${USAGE}`, 2);
  }
}

/** @type {(option: string, text: string, least: number) => number} */
function whole(option, text, least) {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Failure(`--${option} takes whole numbers from ${least} up, not "${text}".`, 2);
}

/** @type {(folder: string, name: string) => string} */
function holding(folder, name) {
  const path = join(absolute(folder), name);
  if (existsSync(path)) return absolute(folder);
  throw new Failure(`${path} does not exist.`, 2);
}

/**
 * npm runs scripts in the repository, wherever it was called.
 * @param {string} path
 */
function absolute(path) {
  return resolve(process.env.INIT_CWD ?? "", path);
}
