// How fast each agent's files are read and stored, beside Claude Code's.
import { rmSync } from "node:fs";
import { singleFormatRecipe } from "../corpus/index.mjs";
import { makeHome } from "../lib/home.mjs";
import { check, median, until } from "../lib/timing.mjs";
import { Threadkeep } from "../tools/threadkeep.mjs";

/** @typedef {import("../lib/bench.mjs").Bench} Bench */

const RUNS = 3;
const MAX_SLOWDOWN = 2;
const READERS = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  opencode: "OpenCode, by its rows",
  reasonix: "Reasonix, by its unpacked frames",
  "reasonix-legacy": "Reasonix, legacy sessions",
};

/** @param {Bench} bench */
export async function prepare(bench) {
  for (const format of Object.keys(READERS)) await bench.corpus(singleFormatRecipe(bench.options, format));
}

/** @type {import("../lib/bench.mjs").Part["measure"]} */
export async function measure(bench) {
  /** @type {import("../lib/report.mjs").Row[]} */
  const rows = [];
  for (const [format, measure] of Object.entries(READERS)) {
    const corpus = await bench.corpus(singleFormatRecipe(bench.options, format));
    const times = [];
    for (let run = 0; run < RUNS; run++) times.push(await readAll(bench, corpus));
    const rate = corpus.truth.bytes / 1000 / median(times);
    const ratio = Number(rows[0]?.figures[0]) / rate;
    const verdict = rows.length > 0 && { ratio, target: `within ${MAX_SLOWDOWN}x`, met: ratio <= MAX_SLOWDOWN };
    rows.push({ measure, unit: "MB/s", figures: [rate], ...verdict, detail: { times } });
  }
  return [{ title: "Readers, from launch until stored", columns: ["Threadkeep"], rows }];
}

/**
 * @param {Bench} bench
 * @param {import("../corpus/index.mjs").Corpus} corpus
 */
async function readAll(bench, corpus) {
  const home = makeHome(bench, corpus, []);
  const app = new Threadkeep(bench, home);
  await until("every session is read", async () => {
    const { scanned, reading, problems } = await app.call("sync_status");
    check(problems === 0, "no problems in the corpus");
    return scanned && !reading && (await app.hasListed(corpus.truth.session_count));
  });
  const ms = app.sinceLaunch();
  await app.checkPrompts(corpus.truth);
  await app.kill();
  rmSync(home.path, { recursive: true });
  return ms;
}
