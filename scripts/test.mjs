// `npm test`: installs what is missing and runs every test, out of reach of the user's own conversations and keys.
import { testEnvironment, withScratchHome } from "./lib/environment.mjs";
import { main, npm, run, say } from "./lib/process.mjs";
import { buildUi, setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES, TEST_PACKAGES } from "./lib/system-packages.mjs";

const WORKSPACE = ["--workspace", "--offline", "--features", "tauri/custom-protocol,threadkeep/failpoints"];

await main(async () => {
  await setUp([...BUILD_PACKAGES, ...TEST_PACKAGES]);
  await buildUi();
  // Downloads may need the user's proxy and certificate settings, which the tests do not get.
  await run("cargo", ["fetch", "--locked"]);

  await withScratchHome("test", async (home) => {
    const env = testEnvironment(home);
    say("Building the debug binaries and the tests.");
    await run("cargo", ["build", "--all-targets", ...WORKSPACE], env);
    say("Running the Rust tests.");
    await run("cargo", ["test", ...WORKSPACE], env);
    say("Running the UI tests.");
    await run(...npm("run", "test:ui"), env);

    if (process.platform !== "linux") {
      say("Skipped the benchmark's test and the WebDriver tests: they run on Linux only.");
      return;
    }
    say("Running the benchmark's test.");
    await run(process.execPath, ["--test", "tests/benchmark/smoke.test.mjs"], env);
    say("Running the WebDriver tests on a virtual display.");
    await run("xvfb-run", ["-a", "-s", "-screen 0 1280x900x24", ...npm("run", "test:e2e").flat()], env);
  });
});
