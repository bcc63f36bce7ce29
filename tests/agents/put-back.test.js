import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, vi } from "vitest";
import { test } from "./support/home.js";
import { nativeSession, PROMPT } from "./support/sessions.js";
import { PATIENCE } from "./support/terminal.js";

const LONG_AGO = new Date("2024-01-01");
const PROGRAMS = { "claude-code": "claude", "gemini-cli": "gemini" };

function writeOld(path, text) {
  writeFileSync(path, text.replaceAll(/"\d{4}-\d\d-\d\dT[\d:.]+Z"/g, JSON.stringify(LONG_AGO)));
  utimesSync(path, LONG_AGO, LONG_AGO);
}

/** Keeps an unrelated run of the agent alive until its own sweep has deleted `path`. */
async function sweepUntilGone(home, agent, path) {
  // Claude Code notes there that no sweep is due yet.
  rmSync(join(home.path, ".claude/.last-cleanup"), { force: true });
  const isGone = vi.waitFor(() => expect(existsSync(path)).toBe(false), PATIENCE);
  home.model.gate = isGone.catch(() => {});
  await home.run(PROGRAMS[agent], "-p", "unrelated");
  await isGone;
}

for (const agent of Object.keys(PROGRAMS)) {
  test(`${agent} deletes an old session, keeps it once it is put back, and resumes it`, async ({ home }) => {
    const { target, sourcePath } = await nativeSession(home, agent);
    const text = readFileSync(sourcePath, "utf8");
    writeOld(sourcePath, text);
    await home.rpc("sync");
    await sweepUntilGone(home, agent, sourcePath);
    await home.rpc("sync");
    expect((await home.rpc("get_session", { target })).sourceMissing).toBe(true);

    await home.rpc("put_back", { target });
    // Another old session shows when the next sweep has run.
    const [, idStart] = text.match(/"sessionId":"(\w{8})/);
    const witness = join(dirname(sourcePath), basename(sourcePath).replace(idStart, "ffffffff"));
    writeOld(witness, text.replaceAll(idStart, "ffffffff"));
    await sweepUntilGone(home, agent, witness);
    expect(existsSync(sourcePath)).toBe(true);

    const { command } = await home.rpc("resume_command", { target });
    expect(await home.resume(command, PROMPT)).toContain(PROMPT);
  });
}
