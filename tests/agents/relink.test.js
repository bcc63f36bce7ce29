import { renameSync } from "node:fs";
import { expect } from "vitest";
import { test } from "./support/home.js";
import { nativeSession, PROMPT } from "./support/sessions.js";

for (const agent of ["claude-code", "codex", "gemini-cli"]) {
  test(`${agent} resumes in the new folder after a relink`, async ({ home }) => {
    const { target, workspaceId } = await nativeSession(home, agent);
    renameSync(home.project, home.moved);
    await expect(home.rpc("resume_command", { target })).rejects.toThrow(/folder/);
    await home.rpc("relink_workspace", { workspaceId, root: home.moved, moveFiles: true });
    if (agent === "claude-code") {
      await home.inTerminal("claude --resume", (picker) => picker.shows(PROMPT), home.moved);
    }

    const { command } = await home.rpc("resume_command", { target });
    home.model.requests.length = 0;
    expect(await home.resume(command, PROMPT)).toContain(PROMPT);
    expect(JSON.stringify(home.model.requests)).toContain(home.moved);
  });
}
