// Threadkeep, agentsview and ripgrep, one after another, on equal copies of one corpus.
import { join } from "node:path";
import { say } from "../../../scripts/lib/process.mjs";
import { makeHome } from "../lib/home.mjs";
import { versus } from "../lib/report.mjs";
import { append, firstLaunch, idle, restart, typicalSession } from "../lib/scenarios.mjs";
import { check, repeated } from "../lib/timing.mjs";
import { diskMegabytes } from "../lib/usage.mjs";
import { AGENTSVIEW_VERSION, Agentsview, installAgentsview } from "../tools/agentsview.mjs";
import { includesSession } from "../tools/contender.mjs";
import { ripgrep, ripgrepVersion } from "../tools/ripgrep.mjs";
import { libraryOf, Threadkeep } from "../tools/threadkeep.mjs";
import { missedNeedles, queryFor, searchesFor } from "./searches.mjs";

/** @typedef {import("../lib/bench.mjs").Bench} Bench */
/** @typedef {import("../lib/home.mjs").Home} Home */
/** @typedef {import("../corpus/index.mjs").Truth} Truth */
/** @typedef {Awaited<ReturnType<typeof measureContender>>} Figures */

/** @param {Bench} bench */
export async function prepare(bench) {
  ripgrepVersion();
  await installAgentsview(bench.folder);
  await bench.corpus();
}

/** @type {import("../lib/bench.mjs").Part["measure"]} */
export async function measure(bench) {
  const corpus = await bench.corpus();
  const { truth } = corpus;
  const newHome = () => makeHome(bench, corpus, [truth.giant, typicalSession(truth)]);

  const ourHome = newHome();
  const ours = await measureContender(() => new Threadkeep(bench, ourHome), ourHome, libraryOf(ourHome), truth);
  const vault = diskMegabytes(join(libraryOf(ourHome), "vault"));

  say("Measuring agentsview.");
  const home = newHome();
  const theirs = await measureContender(() => new Agentsview(bench, home), home, join(home.path, ".agentsview"), truth);
  say("Measuring ripgrep.");
  const grep = await measureRipgrep(home, truth);

  const size = `${Math.round(truth.bytes / 1e6).toLocaleString("en")} MB`;
  const title = `Beside the peers: ${size} in ${truth.session_count.toLocaleString("en")} sessions`;
  const columns = ["Threadkeep", `agentsview ${AGENTSVIEW_VERSION}`, `ripgrep ${ripgrepVersion()}`];
  return [{ title, columns, rows: rows(truth, ours, theirs, grep, vault) }];
}

/**
 * @param {() => import("../tools/contender.mjs").Running} launch
 * @param {Home} home
 * @param {string} dataFolder
 * @param {Truth} truth
 */
async function measureContender(launch, home, dataFolder, truth) {
  const first = await firstLaunch(launch, truth);
  const [disk, restartMs] = [diskMegabytes(dataFolder), await restart(launch)];

  const app = await idle(launch);
  const idleMegabytes = app.megabytes();
  const sidebar = await repeated(() => app.sidebar());
  check(sidebar.value >= Math.min(500, truth.session_count), "a full sidebar");
  const page = await repeated(() => app.lastMessages(truth.giant, 100));
  check(page.value === 100, `100 messages of the giant session, not ${page.value}`);
  const searches = [];
  for (const search of searchesFor(truth)) {
    const { ms, firstMs, value: hits } = await repeated(() => app.search(search));
    const isRight =
      search.finds === "giant"
        ? await includesSession(hits, truth.giant.id)
        : hits.length > 0 === (search.finds === "many");
    searches.push({ ms, firstMs, hits: hits.length, isRight });
  }
  const missed = await missedNeedles(app, truth);
  const used = app.megabytes();
  const appendMs = await append(app, home, typicalSession(truth));
  const giantAppendMs = await append(app, home, truth.giant);
  await app.stop();
  const times = { restartMs, sidebarMs: sidebar.ms, pageMs: page.ms, appendMs, giantAppendMs };
  return { ...first, ...times, disk, idleMegabytes, used, searches, missed };
}

/**
 * @param {Home} home
 * @param {Truth} truth
 */
async function measureRipgrep(home, truth) {
  const searches = [];
  for (const search of searchesFor(truth)) searches.push((await repeated(() => ripgrep(home, search), 3)).ms);
  let found = 0;
  for (const needle of truth.needles) {
    if ((await ripgrep(home, queryFor(needle))).value.includes(needle.path)) found++;
  }
  return { searches, found };
}

/**
 * @param {Truth} truth
 * @param {Figures} ours
 * @param {Figures} theirs
 * @param {Awaited<ReturnType<typeof measureRipgrep>>} grep
 * @param {number} vault
 * @returns {import("../lib/report.mjs").Row[]}
 */
function rows(truth, ours, theirs, grep, vault) {
  /** @type {(name: Exclude<keyof Figures, "searches" | "missed">) => number[]} */
  const both = (name) => [ours[name], theirs[name]];
  const searches = searchesFor(truth).map(({ measure, text, factor }, index) => {
    const detail = { text, threadkeep: ours.searches[index], agentsview: theirs.searches[index] };
    const figures = [detail.threadkeep.ms, detail.agentsview.ms, grep.searches[index]];
    const note = detail.agentsview.isRight ? "" : " (agentsview's answer is wrong)";
    const row = { ...versus(`Search: ${measure}${note}`, "ms", figures, factor), detail };
    return detail.threadkeep.isRight ? row : { ...row, target: "a right answer", met: false };
  });
  const planted = truth.needles.length;
  return [
    versus("First launch: first sessions listed", "ms", both("firstListed"), 50),
    versus("First launch: all listed", "ms", both("allListed"), 20),
    versus("First launch: all read, kept and searchable", "ms", both("synced"), 6),
    versus("First launch: CPU time", "ms", both("cpuMs")),
    versus("Restart until the list answers", "ms", both("restartMs"), 10),
    versus("Sidebar, 500 rows", "ms", both("sidebarMs"), 50),
    ...searches,
    {
      measure: "Planted words found by the search box",
      unit: "",
      figures: [planted - ours.missed.length, planted - theirs.missed.length, grep.found],
      target: String(planted),
      met: ours.missed.length === 0,
      detail: { threadkeep: ours.missed, agentsview: theirs.missed },
    },
    versus("100 messages of the giant session", "ms", both("pageMs"), 2),
    versus("Appended line until searchable", "ms", both("appendMs"), 3),
    versus("The same in the giant session", "ms", both("giantAppendMs"), 3),
    versus("Peak memory in the first sync", "MB", both("peakMegabytes"), 2),
    versus("Idle memory", "MB", both("idleMegabytes"), 4),
    versus("Memory after all these searches", "MB", both("used")),
    versus("Disk without the vault", "MB", [ours.disk - vault, theirs.disk], 2),
    versus("Disk with the vault", "MB", both("disk"), 1),
  ];
}
