// `npm run package`: builds this platform's installer, with both programs in it.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, Failure, main, npm, run, say } from "./lib/process.mjs";
import { buildBinaries, setUp } from "./lib/setup.mjs";
import { BUILD_PACKAGES } from "./lib/system-packages.mjs";

const COMPLETIONS = {
  bash: "/usr/share/bash-completion/completions/threadkeep",
  zsh: "/usr/share/zsh/vendor-completions/_threadkeep",
  fish: "/usr/share/fish/vendor_completions.d/threadkeep.fish",
};

/**
 * Gathers what the bundler adds to the window's program, and returns the settings that name it.
 * @param {string} binaries
 */
function stage(binaries) {
  const folder = join(binaries, "package");
  mkdirSync(folder, { recursive: true });
  const suffix = process.platform === "win32" ? ".exe" : "";
  const cli = join(binaries, `threadkeep${suffix}`);
  // The bundler looks for a second program under the target's name, and drops that name again.
  const target = capture("rustc", ["--print", "host-tuple"])?.trim();
  copyFileSync(cli, join(folder, `threadkeep-${target}${suffix}`));

  const files = Object.entries(COMPLETIONS).map(([shell, installed]) => {
    const script = capture(cli, ["completions", shell]);
    if (!script) throw new Failure(`${cli} printed no completions for ${shell}.`);
    writeFileSync(join(folder, shell), script);
    return [installed, join(folder, shell)];
  });
  const bundle = { externalBin: [join(folder, "threadkeep")], linux: { deb: { files: Object.fromEntries(files) } } };
  const settings = join(folder, "settings.json");
  writeFileSync(settings, JSON.stringify({ bundle }));
  return settings;
}

await main(async () => {
  const args = process.argv.slice(2);
  const unknown = args.find((arg) => arg !== "--debug");
  if (unknown) throw new Failure(`Unknown option ${unknown}\nUsage: npm run package [-- --debug]`, 2);
  await setUp(BUILD_PACKAGES);
  const binaries = await buildBinaries(args.length > 0 ? "debug" : "release");
  await run(...npm("exec", "--no", "--", "tauri", "bundle", ...args, "--config", stage(binaries)));
  say(`The package is under ${join(binaries, "bundle")}.`);
});
