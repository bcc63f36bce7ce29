// The same measures on libraries of very different sizes.
import { rmSync } from "node:fs";
import { mixedRecipe } from "../corpus/index.mjs";
import { makeHome } from "../lib/home.mjs";
import { append, firstLaunch, idle, restart, typicalSession } from "../lib/scenarios.mjs";
import { median, repeated } from "../lib/timing.mjs";
import { diskMegabytes } from "../lib/usage.mjs";
import { libraryOf, Threadkeep } from "../tools/threadkeep.mjs";

/** @typedef {import("../lib/bench.mjs").Bench} Bench */
/** @typedef {Awaited<ReturnType<typeof measureOn>>} Figures */

/** A few messages each. */
const SMALL_SESSIONS_PER_MEGABYTE = 200;
/** What "linear" and "nearly flat" allow, from the second largest size to the largest. */
const [LINEAR, FLAT] = [1.25, 2];

/** @type {[measure: string, name: keyof Figures, unit: import("../lib/report.mjs").Unit, limit?: number][]} */
const MEASURES = [
  ["First sessions listed", "firstListed", "ms"],
  ["All listed", "allListed", "ms"],
  ["First sync", "synced", "ms"],
  ["First sync, per 100 MB", "syncedPer100Mb", "ms", LINEAR],
  ["Peak memory in the first sync", "peakMegabytes", "MB", FLAT],
  ["Idle memory", "idleMegabytes", "MB", FLAT],
  ["Restart until the list answers", "restartMs", "ms", FLAT],
  ["A page of the list, 500 rows at most", "pageMs", "ms", FLAT],
  ["100 messages of the giant session", "messagesMs", "ms", FLAT],
  ["Rename", "renameMs", "ms", FLAT],
  ["Line appended to the giant session, until searchable", "appendMs", "ms", FLAT],
  ["Search: common word", "searchMs", "ms"],
  ["Disk with the vault", "disk", "MB"],
];

/** @param {Bench} bench */
function cases({ options }) {
  const { growth, small } = options;
  const sizes = growth
    .toSorted((a, b) => a - b)
    .map((size) => ({ name: size < 1000 ? `${size} MB` : `${size / 1000} GB`, recipe: mixedRecipe(options, size) }));
  const recipe = mixedRecipe(options, Math.max(10, Math.ceil(small / SMALL_SESSIONS_PER_MEGABYTE)), small);
  return [...sizes, ...(small ? [{ name: `${small.toLocaleString("en")} small sessions`, recipe }] : [])];
}

/** @param {Bench} bench */
export async function prepare(bench) {
  for (const { recipe } of cases(bench)) await bench.corpus(recipe);
}

/** @type {import("../lib/bench.mjs").Part["measure"]} */
export async function measure(bench) {
  /** @type {Figures[]} */
  const results = [];
  for (const { recipe } of cases(bench)) results.push(await measureOn(bench, await bench.corpus(recipe)));
  const largest = bench.options.growth.length - 1;
  const rows = MEASURES.map(([measure, name, unit, limit]) => {
    const figures = results.map((result) => result[name]);
    if (largest === 0) return { measure, unit, figures };
    const ratio = figures[largest] / figures[largest - 1];
    return { measure, unit, figures, ratio, ...(limit && { target: `within ${limit}x`, met: ratio <= limit }) };
  });
  const columns = cases(bench).map(({ name }) => name);
  const title = largest ? `Growth, with the ratio of ${columns[largest]} to ${columns[largest - 1]}` : "Growth";
  return [{ title, columns, rows }];
}

/**
 * @param {Bench} bench
 * @param {import("../corpus/index.mjs").Corpus} corpus
 */
async function measureOn(bench, corpus) {
  const { truth } = corpus;
  const home = makeHome(bench, corpus, [truth.giant, typicalSession(truth)]);
  const launch = () => new Threadkeep(bench, home);
  const first = await firstLaunch(launch, truth);
  const disk = diskMegabytes(libraryOf(home));
  const restartMs = await restart(launch);

  const app = await idle(launch);
  const idleMegabytes = app.megabytes();
  const target = await app.target(typicalSession(truth));
  const everyPage = async () => ({ ms: median((await app.pages()).map((page) => page.ms)), value: null });
  const figures = {
    pageMs: (await repeated(everyPage, 5)).ms,
    messagesMs: (await repeated(() => app.lastMessages(truth.giant, 100))).ms,
    searchMs: (await repeated(() => app.search({ text: truth.queries.common, kind: "word" }))).ms,
    renameMs: (await repeated(() => app.rename(target))).ms,
    appendMs: await append(app, home, truth.giant, 5),
  };
  await app.stop();
  rmSync(home.path, { recursive: true });
  return { ...first, ...figures, syncedPer100Mb: (first.synced * 1e8) / truth.bytes, disk, restartMs, idleMegabytes };
}
