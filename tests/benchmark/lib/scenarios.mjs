// What users do to any contender, timed, with the answers checked against the corpus.
import { randomUUID } from "node:crypto";
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { check, median, until } from "./timing.mjs";

/** @typedef {import("../corpus/index.mjs").Truth} Truth */
/** @typedef {import("../tools/contender.mjs").Running} Running */

const RESTARTS = 5;
const APPENDS = 3;
const APPEND_PATIENCE_MS = 120_000;
const TAIL_BYTES = 1 << 20;

/**
 * @param {() => Running} launch
 * @param {Truth} truth
 */
export async function firstLaunch(launch, truth) {
  const app = launch();
  await until("a session is listed", () => app.hasListed(1));
  const firstListed = app.sinceLaunch();
  await until("every session is listed", () => app.hasListed(truth.session_count));
  const listed = new Set(await app.listAll());
  const allListed = app.sinceLaunch();
  await app.finishSync();
  const [synced, cpuMs] = [app.sinceLaunch(), app.cpuSeconds() * 1000];
  check(
    listed.size === truth.session_count && truth.sessions.every(({ id }) => listed.has(id)),
    "every session listed",
  );
  check((await app.search({ text: truth.queries.rare, kind: "word" })).value.length, "the rare word to be searchable");
  await app.settle();
  const peakMegabytes = app.peakMegabytes();
  await app.stop();
  return { firstListed, allListed, synced, cpuMs, peakMegabytes };
}

/**
 * The median time from launch until the list answers.
 * @param {() => Running} launch
 */
export async function restart(launch) {
  const times = [];
  for (let run = 0; run < RESTARTS; run++) {
    const app = launch();
    await until("the list answers", () => app.hasListed(1));
    times.push(app.sinceLaunch());
    await app.settle();
    await app.stop();
  }
  return median(times);
}

/**
 * Launches it, and waits until it has nothing left to do.
 * @template {Running} App
 * @param {() => App} launch
 */
export async function idle(launch) {
  const app = launch();
  await until("the list answers", () => app.hasListed(1));
  await app.settle();
  return app;
}

/**
 * The median time from appending a prompt to a Claude Code session until a search finds it.
 * @param {Running} app
 * @param {import("./home.mjs").Home} home
 * @param {import("../corpus/index.mjs").Session} session
 */
export async function append(app, home, session, runs = APPENDS) {
  const path = join(home.path, session.path);
  const times = [];
  for (let run = 0; run < runs; run++) {
    await sleep(app.appendPauseMs);
    const { uuid: parentUuid, cwd } = lastMessage(path);
    const [uuid, timestamp] = [randomUUID(), new Date().toISOString()];
    const text = `zqnew${uuid.slice(0, 8).replace(/\d/g, (digit) => "ghjklmnprs"[Number(digit)])}`;
    const message = { role: "user", content: `please look at ${text}` };
    const line = JSON.stringify({ parentUuid, uuid, sessionId: session.id, cwd, type: "user", timestamp, message });
    const began = performance.now();
    appendFileSync(path, `${line}\n`);
    const isFound = async () => (await app.search({ text, kind: "word" })).value.length > 0;
    await until("an appended line is found", isFound, APPEND_PATIENCE_MS);
    times.push(performance.now() - began);
  }
  return median(times);
}

/** @param {Truth} truth */
export function typicalSession(truth) {
  const sessions = truth.sessions.filter(({ agent }) => agent === "claude").sort((a, b) => a.bytes - b.bytes);
  return sessions[sessions.length >> 1];
}

/** @param {string} path */
function lastMessage(path) {
  const [file, tail] = [openSync(path, "r"), Buffer.alloc(TAIL_BYTES)];
  const length = readSync(file, tail, 0, TAIL_BYTES, Math.max(0, fstatSync(file).size - TAIL_BYTES));
  closeSync(file);
  const lines = tail.toString("utf8", 0, length).split("\n");
  return JSON.parse(lines.findLast((line) => line.includes('"parentUuid"')) ?? "");
}
