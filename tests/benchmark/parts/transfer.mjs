// Conversations on their way out of a library and into one.
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { CHATGPT_EXPORT } from "../corpus/formats/containers.mjs";
import { singleFormatRecipe } from "../corpus/index.mjs";
import { emptyHome, flushWrites, makeHome, warm } from "../lib/home.mjs";
import { atLeast } from "../lib/report.mjs";
import { check, repeated } from "../lib/timing.mjs";
import { Threadkeep } from "../tools/threadkeep.mjs";

/** @typedef {import("../lib/bench.mjs").Bench} Bench */

const TARGET_MB_PER_SECOND = 100;
const CHATS_PER_MEGABYTE = 20;
const EXPORT_FORMATS = { markdown: "Markdown", html: "HTML", json: "JSON" };

/** @param {Bench} bench */
const chatGptExport = (bench) => bench.corpus(singleFormatRecipe(bench.options, "chatgpt", CHATS_PER_MEGABYTE));

/** @param {Bench} bench */
export async function prepare(bench) {
  await bench.corpus();
  await chatGptExport(bench);
}

/** @type {import("../lib/bench.mjs").Part["measure"]} */
export async function measure(bench) {
  const corpus = await bench.corpus();
  const { truth } = corpus;
  const app = new Threadkeep(bench, makeHome(bench, corpus, []));
  await app.finishSync();
  await app.settle();

  const rows = [];
  const selection = { targets: [await app.target(truth.giant)] };
  for (const [format, name] of Object.entries(EXPORT_FORMATS)) {
    const file = join(bench.scratch, `giant.${format}`);
    const { ms, value } = await repeated(
      () => app.timed("export_sessions", { selection, format, file, overwrite: true }),
      3,
    );
    check(value.files.length === 1, `the giant session as ${name}`);
    rows.push(rate(`Export of the giant session as ${name}`, statSync(file).size, ms));
  }

  const folder = join(bench.scratch, "all");
  const all = await app.timed("export_sessions", { selection: { filter: {} }, format: "markdown", folder });
  /** @type {number[]} */
  const sizes = all.value.files.map((/** @type {{ path: string }} */ { path }) => statSync(path).size);
  check(sizes.length === truth.session_count, "a file for every session");
  const written = sizes.reduce((sum, size) => sum + size);
  rows.push(rate("Export of every session as Markdown", written, all.ms));
  rmSync(folder, { recursive: true });
  flushWrites(bench.scratch);

  const path = join(bench.scratch, "bundle.zip");
  const bundle = await app.timed("export_bundle", { path });
  check(bundle.value.sessions === truth.session_count, "every session in the bundle");
  await app.stop();
  rows.push(rate("Bundle of the library, by its transcripts", truth.bytes, bundle.ms));
  rows.push(rate("Import of that bundle, by the same", truth.bytes, await importInto(bench, path, truth)));

  const chats = await chatGptExport(bench);
  const ms = await importInto(bench, join(chats.home, CHATGPT_EXPORT), chats.truth);
  rows.push(rate("Import of a zipped ChatGPT export, by its JSON", chats.truth.bytes, ms));
  return [{ title: "Exports and imports", columns: ["Threadkeep"], rows }];
}

/**
 * The time until an empty library has stored it all. Indexing runs meanwhile, and goes on afterwards.
 * @param {Bench} bench
 * @param {string} path
 * @param {import("../corpus/index.mjs").Truth} truth
 */
async function importInto(bench, path, truth) {
  warm(path);
  flushWrites(bench.scratch);
  const app = new Threadkeep(bench, emptyHome(bench));
  await app.finishSync();
  const { ms, value } = await app.timed("import", { path });
  check(value.added === truth.session_count && value.problems === 0, "every session imported");
  await app.checkPrompts(truth);
  await app.kill();
  return ms;
}

/** @type {(measure: string, bytes: number, ms: number) => import("../lib/report.mjs").Row} */
function rate(measure, bytes, ms) {
  const row = atLeast(`${measure} (${Math.round(bytes / 1e6)} MB)`, "MB/s", bytes / 1000 / ms, TARGET_MB_PER_SECOND);
  return { ...row, detail: { bytes, ms } };
}
