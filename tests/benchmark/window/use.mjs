// What is measured inside the page, through WebDriver.
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "../../e2e/support/driver.js";
import { median, until } from "../lib/timing.mjs";
import { memoryOf } from "./memory.mjs";
import { installProbes } from "./probes.mjs";

/** Pixels a frame: reading along, and flinging. */
export const SPEEDS = [40, 600];
/** Memory is read after this many conversations. */
export const OPENED = [100, 200, 400];
const FRAMES = 120;
const REPEATS = 7;

async function driven({ binary, args, env }, use) {
  const { browser, pid, stop } = await drive(binary, args, env);
  const ready = async () => {
    await until(
      "the list is shown",
      () => browser.execute(() => document.querySelectorAll(".line").length > 10),
      60_000,
    );
    await browser.execute(installProbes);
  };
  const probe = (name, ...values) => browser.execute((it, rest) => window.probes[it](...rest), name, values);
  const settledMemory = () => sleep(1000).then(() => memoryOf(pid));
  try {
    await browser.setTimeout({ script: 120_000 });
    await ready();
    return await use({ browser, ready, probe, settledMemory });
  } finally {
    await stop();
  }
}

async function inTurn(items, run) {
  const results = [];
  for (const item of items) results.push(await run(item));
  return results;
}

const repeat = (run) => inTurn(Array(REPEATS).keys(), run);
const scroll = (probe, css, direction) => inTurn(SPEEDS, (speed) => probe("scroll", css, direction * speed, FRAMES));

export function useEmptyApp(app) {
  return driven(app, async ({ probe, settledMemory }) => ({
    frames: await scroll(probe, ".list", 1),
    memory: await settledMemory(),
  }));
}

/** `giant` is the title of the largest conversation. */
export function useThreadkeep(app, queries, giant) {
  return driven(app, async ({ browser, ready, probe, settledMemory }) => {
    const [opens, memory] = [[], []];
    for (const total of OPENED) {
      opens.push(...(await probe("openNext", total - opens.length - 10)));
      // One reading would depend on how long ago the garbage was collected.
      const readings = await inTurn(Array(5).keys(), async () => {
        opens.push(...(await probe("openNext", 2)));
        return settledMemory();
      });
      memory.push(median(readings));
    }
    await browser.execute(() => document.querySelector(".list").scrollTo(0, 0));
    const sidebarFrames = await scroll(probe, ".list", 1);
    const keystrokes = (await inTurn(queries, (query) => probe("search", query))).flat();
    const overview = await probe("overview");

    await browser.execute(() => {
      localStorage.setItem("preferences", JSON.stringify({ state: { grouping: "none", order: "size" }, version: 0 }));
    });
    await browser.refresh();
    await ready();
    const { times: giantOpens, title } = await probe("openFirst", REPEATS);
    if (title !== giant) throw new Error("The largest conversation is not the first by size.");
    const giantFrames = await scroll(probe, ".history", -1);
    const renames = await repeat((count) => probe("rename", `Renamed ${count}`));
    const archives = await repeat(() => probe("archive", 12));
    return { opens, memory, sidebarFrames, keystrokes, overview, giantOpens, giantFrames, renames, archives };
  });
}
