// `npm run test:agents`: installs the real agent CLIs, and runs them against Threadkeep with no network but loopback.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { testEnvironment, withScratchHome } from "../../scripts/lib/environment.mjs";
import { LOOPBACK_ONLY } from "../../scripts/lib/network.mjs";
import { capture, Failure, main, npm, ROOT, run, say } from "../../scripts/lib/process.mjs";

/** Each program's package, and where it lies when no install script has run. */
const PROGRAMS = {
  claude: ["@anthropic-ai/claude-code@2.1.358", `@anthropic-ai/claude-code-linux-${process.arch}/claude`],
  codex: ["@openai/codex@0.177.4", "@openai/codex/bin/codex.js"],
  gemini: ["@google/gemini-cli@0.72.0", "@google/gemini-cli/bundle/gemini.js"],
  opencode: ["opencode-ai@1.19.5", `opencode-linux-${process.arch}/bin/opencode`],
  reasonix: ["reasonix@1.38.11", "reasonix/bin/reasonix.js"],
};

async function install(folder) {
  const packages = Object.values(PROGRAMS).map(([name]) => name);
  const stamp = join(folder, "installed.txt");
  mkdirSync(folder, { recursive: true });
  if (readFileSync(stamp, { encoding: "utf8", flag: "a+" }) === packages.join("\n")) return;
  say(`Installing the agents into ${folder}.`);
  await run(...npm("install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "-E", ...packages));
  rmSync(join(folder, "bin"), { recursive: true, force: true });
  mkdirSync(join(folder, "bin"));
  for (const [name, [, path]] of Object.entries(PROGRAMS)) {
    symlinkSync(join(folder, "node_modules", path), join(folder, "bin", name));
  }
  writeFileSync(stamp, packages.join("\n"));
}

await main(async () => {
  if (capture("unshare", [...LOOPBACK_ONLY, "tmux", "-V"]) === null) {
    throw new Failure(
      "This test needs Linux with tmux, iproute2 and permission to run `unshare --map-root-user --net`.",
    );
  }
  const folder = resolve(process.env.AGENT_CLIS ?? join(ROOT, "target/agent-clis"));
  await install(folder);
  await run("cargo", ["fetch", "--locked"]);
  await withScratchHome("agents", async (home) => {
    const env = { ...testEnvironment(home), AGENT_PROGRAMS: join(folder, "bin") };
    say("Building the command line.");
    await run("cargo", ["build", "--offline", "-p", "threadkeep"], env);
    const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--root", "tests/agents"];
    await run("unshare", [...LOOPBACK_ONLY, ...vitest, ...process.argv.slice(2)], env);
  });
});
