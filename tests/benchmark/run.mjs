// `npm run benchmark`: builds, installs and generates what the chosen parts need, then measures them.
import { join } from "node:path";
import { testEnvironment, withScratchHome } from "../../scripts/lib/environment.mjs";
import { LOOPBACK_ONLY } from "../../scripts/lib/network.mjs";
import { capture, Failure, main, run } from "../../scripts/lib/process.mjs";
import { buildBinaries, buildCommand, setUp } from "../../scripts/lib/setup.mjs";
import { BUILD_PACKAGES, TEST_PACKAGES } from "../../scripts/lib/system-packages.mjs";
import { withPart } from "./lib/bench.mjs";
import { parseOptions } from "./lib/options.mjs";

/** @param {string[]} parts */
async function build(parts) {
  if (!parts.includes("window")) return buildCommand();
  await setUp([...BUILD_PACKAGES, ...TEST_PACKAGES]);
  return buildBinaries("release");
}

await main(async () => {
  const options = parseOptions(process.argv.slice(2));
  if (process.platform !== "linux") throw new Failure("The benchmark reads /proc, so it runs on Linux only.");
  options.binaries ??= await build(options.parts);
  for (const name of options.parts) {
    await withPart(name, options, (part, bench) => (part.prepare ? part.prepare(bench) : bench.corpus()));
  }
  if (options.onlyPrepare) return;

  // A new process, whose small heap keeps it quick to start others.
  const measure = [process.execPath, join(import.meta.dirname, "measure.mjs"), JSON.stringify(options)];
  const isOffline = options.parts.includes("peers");
  if (isOffline && capture("unshare", [...LOOPBACK_ONLY, "true"]) === null) {
    throw new Failure("The peers run without a network. That needs iproute2 and `unshare --map-root-user --net`.");
  }
  const [program, ...args] = isOffline ? ["unshare", ...LOOPBACK_ONLY, ...measure] : measure;
  await withScratchHome("benchmark", (home) => run(program, args, testEnvironment(home)));
});
