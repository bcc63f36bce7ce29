// What users wait for when they organise their library, through RPC and the command line.
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeHome } from "../lib/home.mjs";
import { timeCommand } from "../lib/program.mjs";
import { under } from "../lib/report.mjs";
import { typicalSession } from "../lib/scenarios.mjs";
import { check, median, repeated, until } from "../lib/timing.mjs";
import { Threadkeep } from "../tools/threadkeep.mjs";

/** @typedef {import("../lib/report.mjs").Row} Row */
/** @typedef {import("../corpus/index.mjs").Truth} Truth */

const BULK_SESSIONS = 1000;
const ROUND_PAUSE_MS = 250;

/** @type {import("../lib/bench.mjs").Part["measure"]} */
export async function measure(bench) {
  const corpus = await bench.corpus();
  const { truth } = corpus;
  const modified = new Map(
    truth.sessions.map((session) => [session, statSync(join(corpus.home, session.path)).mtimeMs]),
  );
  const claude = truth.sessions.filter((session) => session.agent === "claude" && session !== truth.giant);
  // The first sync starts with the newest, so that one can be changed all through it.
  const [newest] = claude.sort((a, b) => Number(modified.get(b)) - Number(modified.get(a)));
  const home = makeHome(bench, corpus, [newest, typicalSession(truth)]);

  const app = new Threadkeep(bench, home);
  await until("a session is listed", () => app.hasListed(1));
  const workspaces = [];
  for (const name of ["One", "Two"]) workspaces.push((await app.call("create_workspace", { name })).workspaceId);
  const busy = await duringFirstSync(app, actionsOn(app, await app.target(newest), workspaces));
  await app.finishSync();
  await app.settle();

  const rows = [];
  for (const [name, action] of actionsOn(app, await app.target(typicalSession(truth)), workspaces)) {
    rows.push(under(name, "ms", (await repeated(action)).ms, 5));
  }
  const overview = await repeated(() => app.timed("overview"));
  check(overview.value.total.sessions === truth.session_count, "every session in the overview");
  rows.push(...busy, ...(await inBulk(app, workspaces[0])), under("Overview", "ms", overview.ms, 100));
  await app.settle();
  await app.stop();
  rows.push(...(await onTheCommandLine(bench, home, truth)));

  // Last, because the new sessions would be indexed behind every other measure.
  const again = new Threadkeep(bench, home);
  rows.push(...(await deriveFromGiant(again, truth)));
  await again.kill();
  return [{ title: "Operations", columns: ["Threadkeep"], rows }];
}

/**
 * @param {Threadkeep} app
 * @param {object} target
 * @param {string[]} workspaces
 * @returns {[string, (run: number) => Promise<import("../lib/timing.mjs").Timed<unknown>>][]}
 */
function actionsOn(app, target, workspaces) {
  const archive = async () => {
    const reply = await app.timed("archive_session", { target });
    check((await app.call("get_session", { target })).lifecycle === "archived", "an archived session");
    await app.call("restore_session", { target });
    return reply;
  };
  /** @param {number} run */
  const move = async (run) => {
    const workspaceId = workspaces[run % 2];
    const reply = await app.timed("move_session", { target, workspaceId });
    check((await app.call("get_session", { target })).workspaceId === workspaceId, "a moved session");
    return reply;
  };
  return [
    ["Rename", () => app.rename(target)],
    ["Archive", archive],
    ["Move", move],
  ];
}

/**
 * @param {Threadkeep} app
 * @param {ReturnType<typeof actionsOn>} actions
 * @returns {Promise<Row[]>}
 */
async function duringFirstSync(app, actions) {
  const times = actions.map(() => /** @type {number[]} */ ([]));
  for (let run = 0, isBusy = true; isBusy; run++) {
    for (const [index, [, action]] of actions.entries()) times[index].push((await action(run)).ms);
    await sleep(ROUND_PAUSE_MS);
    const { scanned, reading, indexing } = await app.call("sync_status");
    isBusy = Boolean(!scanned || reading || indexing);
  }
  return [
    ...actions.map(([name], index) => under(`${name} during the first sync`, "ms", median(times[index]), 50)),
    { measure: "The slowest of those", unit: "ms", figures: [Math.max(...times.flat())], detail: { times } },
  ];
}

/**
 * @param {Threadkeep} app
 * @param {string} workspaceId
 */
async function inBulk(app, workspaceId) {
  const sessions = (await app.pages()).flatMap((page) => page.value.sessions);
  const movable = sessions.filter((session) => session.workspaceId !== workspaceId);
  const targets = movable.slice(0, BULK_SESSIONS).map((session) => session.target);
  const rows = [];
  for (const params of [{ action: "archive" }, { action: "move", destination: { workspaceId } }]) {
    const [done, undone] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let run = 0; run < 3; run++) {
      const replies = [await app.timed("bulk", { ...params, selection: { targets } }), await app.timed("undo")];
      check(
        replies.every(({ value }) => value.changed === targets.length),
        `${params.action} and its undo to change every session`,
      );
      done.push(replies[0].ms);
      undone.push(replies[1].ms);
    }
    const name = `Bulk ${params.action} of ${targets.length.toLocaleString("en")} sessions`;
    rows.push(under(name, "ms", median(done), 200), under("Its undo", "ms", median(undone), 200));
  }
  return rows;
}

/**
 * @param {import("../lib/bench.mjs").Bench} bench
 * @param {import("../lib/home.mjs").Home} home
 * @param {Truth} truth
 */
async function onTheCommandLine({ binaries }, home, { queries }) {
  const rows = [];
  for (const [name, ...args] of [
    ["`threadkeep list`", "list"],
    ["`threadkeep search`, common word", "search", queries.common],
    ["`threadkeep search`, rare word", "search", queries.rare],
  ]) {
    const { ms, value } = await repeated(
      () => timeCommand(join(binaries, "threadkeep"), [...args, "--json"], home),
      15,
    );
    const { sessions, hits = sessions } = JSON.parse(value);
    check(hits.length > 0, `results from ${name}`);
    rows.push(under(`${name}, whole process`, "ms", ms, 40));
  }
  return rows;
}

/**
 * @param {Threadkeep} app
 * @param {Truth} truth
 */
async function deriveFromGiant(app, truth) {
  const target = await app.target(truth.giant);
  /** @type {{ turnId: string, canFork: boolean }[]} */
  const turns = [];
  let page;
  do {
    page = await app.call("list_turns", { target, cursor: page?.next });
    turns.push(...page.turns);
  } while (page.next);
  const last = turns.findLastIndex((turn) => turn.canFork);
  await app.settle();
  const rows = [];
  for (const [name, method, params, prompts] of /** @type {const} */ ([
    ["Fork of the giant session at its last turn", "fork_session", { turnId: turns[last].turnId }, last + 1],
    ["Copy of the giant session", "copy_session", {}, turns.length],
  ])) {
    const derive = (/** @type {number} */ run) => app.timed(method, { target, ...params, operationId: method + run });
    const { ms, value } = await repeated(derive, 3);
    const child = await app.call("get_session", { target: { ref: value.ref } });
    check(child.userMessages === prompts, `${prompts} prompts in the new session, not ${child.userMessages}`);
    rows.push(under(name, "ms", ms, 300));
  }
  return rows;
}
