// What is measured from outside, with no WebDriver in the process: start-up and idling.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { startGroup } from "../../e2e/support/driver.js";
import { median, until } from "../lib/timing.mjs";
import { cpuSeconds } from "../lib/usage.mjs";
import { memoryOf } from "./memory.mjs";

const STARTS = 9;
const IDLE_SECONDS = 5;
/** Eleven rows of two lines each fit into the part of the screen that is watched. */
const FULL_LIST = 16;

/** Starts an app, and gives `use` the milliseconds until its list was on screen. */
async function launched(screen, { binary, args, env }, use) {
  await until("the screen is empty", async () => screen.linesOfText() === 0, 60_000);
  const start = performance.now();
  const app = startGroup(binary, args, env);
  try {
    while (screen.linesOfText() < FULL_LIST) {
      if (!app.isRunning() || performance.now() - start > 60_000) throw new Error(`${binary} showed no rows.`);
      await sleep(4);
    }
    return await use(performance.now() - start, app.pid);
  } finally {
    await app.stop();
  }
}

/** Also warms the caches, and clicks a row, so that later starts reopen a conversation as a user's do. */
export function measureIdling(screen, app) {
  return launched(screen, app, async (_, pid) => {
    execFileSync("xdotool", ["mousemove", "150", "250", "click", "1", "mousemove", "1270", "890"], { env: app.env });
    await sleep(4000);
    const before = cpuSeconds(pid);
    await sleep(IDLE_SECONDS * 1000);
    return { cpu: (100 * (cpuSeconds(pid) - before)) / IDLE_SECONDS, memory: memoryOf(pid) };
  });
}

/** The median start of each app. They take turns, so that a busy moment falls on all. */
export async function measureStarts(screen, apps) {
  const times = apps.map(() => []);
  for (let round = 0; round < STARTS; round++) {
    for (const [index, app] of apps.entries()) times[index].push(await launched(screen, app, (time) => time));
  }
  return times.map(median);
}
