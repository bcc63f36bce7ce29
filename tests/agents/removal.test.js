import { existsSync } from "node:fs";
import { expect, vi } from "vitest";
import { test } from "./support/home.js";
import { nativeSession, PROMPT } from "./support/sessions.js";
import { PATIENCE } from "./support/terminal.js";

for (const agent of ["claude-code", "codex", "gemini-cli", "reasonix"]) {
  test(`${agent} keeps a session while it is open, and resumes it after a removal is undone`, async ({ home }) => {
    const { target, sourcePath } = await nativeSession(home, agent);
    const { command } = await home.rpc("resume_command", { target });
    const selection = { targets: [target] };
    const refusals = async () => JSON.stringify((await home.rpc("preview_removal", { selection })).failures);
    await home.rpc("delete_session", { target });
    await home.inTerminal(command, async (terminal) => {
      await terminal.shows(PROMPT);
      await vi.waitFor(async () => expect(await refusals()).toContain("operation_busy"), PATIENCE);
    });

    // A killed agent holds its lock until its last thread has ended.
    await vi.waitFor(async () => expect(await refusals()).toBe("[]"), PATIENCE);
    expect((await home.rpc("remove_from_agent", { selection })).failures).toEqual([]);
    expect(existsSync(sourcePath)).toBe(false);
    await home.rpc("restore_session", { target });
    expect(await home.resume(command, PROMPT)).toContain(PROMPT);
  });
}
