import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT } from "./support/window.js";

const app = useApp((home) => {
  // More than the newest messages, which are searched without the index.
  const session = new ClaudeSession(home, "shop").turn("The first", "A quince.");
  for (let turn = 0; turn < 1500; turn++) session.turn(`Question ${turn}`);
});

/** Stands for another process that is slow to index. Returns the function that lets go. */
async function holdIndexer(library) {
  const holder = spawn("flock", [join(library, "locks/indexer"), "sh", "-c", "echo held; cat"]);
  await once(holder.stdout, "data");
  return () => holder.stdin.end();
}

test("a deleted index is rebuilt with its progress shown, and search says meanwhile that it is incomplete", async ({
  onTestFinished,
}) => {
  const library = app.env.THREADKEEP_HOME;
  app.rpc("sync");
  await app.stop();
  rmSync(join(library, "index"), { recursive: true });
  const release = await holdIndexer(library);
  onTestFinished(release);
  await app.start();

  await app.find(".status-bar:has(progress)", "Preparing search: 0%");
  await app.search("quince");
  await app.see(".search-notice").toEqual(["Search is 0% ready. More results may appear."]);
  release();
  await app.see(`${HIT} mark`).toEqual(["quince"]);
  await app.see(".search-notice, .status-bar progress").toEqual([]);
  await app.find(".status-bar", "Up to date");
});
