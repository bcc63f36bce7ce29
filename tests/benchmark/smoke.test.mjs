// Keeps the benchmark in step with Threadkeep, on the debug build and the smallest corpus. It asserts no times.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { withScratchHome } from "../../scripts/lib/environment.mjs";
import { ROOT } from "../../scripts/lib/process.mjs";
import { outputFolder } from "../../scripts/lib/setup.mjs";
import { corpusFor, mixedRecipe } from "./corpus/index.mjs";
import { makeHome } from "./lib/home.mjs";
import { killPrograms } from "./lib/program.mjs";
import { append, firstLaunch, idle } from "./lib/scenarios.mjs";
import { missedNeedles } from "./parts/searches.mjs";
import { Threadkeep } from "./tools/threadkeep.mjs";

const text = [join(ROOT, "docs"), join(ROOT, "src-tauri/crates")];

test("a seed always gives the same corpus, and another seed another", () =>
  withScratchHome("benchmark", async (scratch) => {
    /** @type {(folder: string, seed: number) => Promise<unknown>} */
    const truth = async (folder, seed) =>
      (await corpusFor(join(scratch, folder), mixedRecipe({ seed, text }, 10))).truth.sessions;
    const first = await truth("first", 1);
    assert.deepEqual(await truth("again", 1), first);
    assert.notDeepEqual(await truth("first", 2), first);
  }));

test("Threadkeep reads a corpus whole, and finds every planted word and an appended line", (context) =>
  withScratchHome("benchmark", async (scratch) => {
    context.after(killPrograms);
    const corpus = await corpusFor(scratch, mixedRecipe({ seed: 1, text }, 10));
    const [home, binaries] = [makeHome({ scratch }, corpus), outputFolder("debug")];
    const launch = () => new Threadkeep({ binaries }, home);
    await firstLaunch(launch, corpus.truth);

    const app = await idle(launch);
    await app.checkPrompts(corpus.truth);
    assert.equal(corpus.truth.needles.length, 29);
    assert.deepEqual(await missedNeedles(app, corpus.truth), []);
    await append(app, home, corpus.truth.giant, 1);
    await app.stop();
  }));
