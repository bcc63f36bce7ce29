// `npm start`: installs what is missing, builds the optimised app and opens it.
import { join } from "node:path";
import { withChosenHome } from "./lib/launch.mjs";
import { capture, main, run, say } from "./lib/process.mjs";
import { buildUi, setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES } from "./lib/system-packages.mjs";

await main(() =>
  withChosenHome("npm start", async (env) => {
    await setUp(BUILD_PACKAGES);
    await buildUi();
    say("Building the app. The first build takes several minutes.");
    const packages = ["-p", "threadkeep-desktop", "-p", "threadkeep"];
    await run("cargo", ["build", "--release", ...packages, "--features", "tauri/custom-protocol"]);

    // Cargo's settings can move the target folder.
    const metadata = JSON.parse(capture("cargo", ["metadata", "--no-deps", "--format-version", "1"]) ?? "{}");
    const binaries = join(metadata.target_directory, "release");
    say(`Opening Threadkeep. The command-line tool is ${join(binaries, "threadkeep")}.`);
    await run(join(binaries, "threadkeep-desktop"), [], env);
  }),
);
