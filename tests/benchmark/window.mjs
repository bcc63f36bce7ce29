// The window beside an empty Tauri app, on one virtual display.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { npm, run, say } from "../../scripts/lib/process.mjs";
import { buildEmptyApp } from "../../scripts/lib/setup.mjs";
import { emptyHome, flushWrites, makeHome } from "./lib/home.mjs";
import { Threadkeep } from "./tools/threadkeep.mjs";
import { measureIdling, measureStarts } from "./window/launches.mjs";
import { startScreen } from "./window/screen.mjs";
import { toTable } from "./window/table.mjs";
import { useEmptyApp, useThreadkeep } from "./window/use.mjs";

/** With no GPU, WebKit's default renderer would measure the emulation of one. */
const DESKTOP = { WEBKIT_DISABLE_DMABUF_RENDERER: "1", NO_AT_BRIDGE: "1", LANG: "C.UTF-8" };

const emptyAppIn = ({ folder }) => ({ binary: join(folder, "empty-app"), args: [join(folder, "empty-page")] });

export async function prepare(bench) {
  const { binary, args } = emptyAppIn(bench);
  say("Building the empty app.");
  copyFileSync(await buildEmptyApp(), binary);
  const page = ["tests/benchmark/window/empty-app/page", "--outDir", ...args, "--emptyOutDir", "--logLevel", "error"];
  await run(...npm("exec", "--no", "--", "vite", "build", ...page));
  await bench.corpus();
}

/** Fills the library, and returns the giant conversation's title. */
async function sync(bench, home, { giant }) {
  const app = new Threadkeep(bench, home);
  await app.call("sync");
  const { title } = await app.call("get_session", { target: { sessionPath: join(home.path, giant.path) } });
  await app.stop();
  flushWrites(home.path);
  return title;
}

export async function measure(bench) {
  const corpus = await bench.corpus();
  const home = makeHome(bench, corpus);
  const giant = await sync(bench, home, corpus.truth);
  const { common, phrase, prefix, rare } = corpus.truth.queries;

  const screen = await startScreen(bench.scratch);
  try {
    const on = ({ env }) => ({ ...env, ...DESKTOP, DISPLAY: screen.display });
    const threadkeep = { binary: join(bench.binaries, "threadkeep-desktop"), args: [], env: on(home) };
    const emptyApp = { ...emptyAppIn(bench), env: on(emptyHome(bench)) };
    const idling = [await measureIdling(screen, threadkeep), await measureIdling(screen, emptyApp)];
    const starts = await measureStarts(screen, [threadkeep, emptyApp]);
    const empty = await useEmptyApp(emptyApp);
    const ours = await useThreadkeep(threadkeep, [common, "function", phrase, prefix, rare], giant);
    return [toTable({ starts, idling, ours, empty })];
  } finally {
    await screen.stop();
  }
}
