// `npm run test:faults`: the fault tests at full length, which print their counts.
import { testEnvironment, withScratchHome } from "./lib/environment.mjs";
import { main, run } from "./lib/process.mjs";

await main(async () => {
  await run("cargo", ["fetch", "--locked"]);
  await withScratchHome("faults", async (home) => {
    const env = { ...testEnvironment(home), FAULTS_LONG: "1", FAULTS_SEED: process.env.FAULTS_SEED ?? "1" };
    const tests = ["-p", "threadkeep", "--features", "failpoints", "--test", "cli", "faults::"];
    await run("cargo", ["test", "--offline", ...tests, "--", "--nocapture"], env);
  });
});
