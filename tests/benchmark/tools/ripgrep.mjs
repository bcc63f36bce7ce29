import { capture, Failure } from "../../../scripts/lib/process.mjs";
import { timeCommand } from "../lib/program.mjs";

const NO_MATCH = 1;

export function ripgrepVersion() {
  const version = capture("rg", ["--version"])?.match(/\d+(\.\d+)+/)?.[0];
  if (version) return version;
  throw new Failure(
    "The benchmark compares with ripgrep. Install it (Debian: apt-get install ripgrep), then try again.",
  );
}

/**
 * The files that hold the text, in any case. It stops reading each at its first match, and ranks nothing.
 * @param {import("../lib/home.mjs").Home} home
 * @param {import("./contender.mjs").Query} query
 */
export async function ripgrep(home, { text, within }) {
  const flags = ["--no-config", "--no-ignore", "--ignore-case", "--files-with-matches", "--fixed-strings"];
  const args = [...flags, "--", text, ...(within ? [within.path] : [".claude", ".codex"])];
  const env = { ...home.env, PATH: process.env.PATH };
  const { ms, value } = await timeCommand("rg", args, { ...home, env }, [0, NO_MATCH]);
  return { ms, value: value.split("\n").filter(Boolean) };
}
