// `npm start`: installs what is missing, builds the optimised app and opens it.
import { join } from "node:path";
import { withChosenHome } from "./lib/launch.mjs";
import { main, run, say } from "./lib/process.mjs";
import { buildBinaries, setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES } from "./lib/system-packages.mjs";

await main(() =>
  withChosenHome("npm start", async (env) => {
    await setUp(BUILD_PACKAGES);
    const binaries = await buildBinaries("release");
    say(`Opening Threadkeep. The command-line tool is ${join(binaries, "threadkeep")}.`);
    await run(join(binaries, "threadkeep-desktop"), [], env);
  }),
);
