import { expect, vi } from "vitest";
import { test } from "./support/home.js";
import { nativeSession, PROMPT } from "./support/sessions.js";
import { PATIENCE } from "./support/terminal.js";

const TITLE = "Herons & <egrets> 鹭";
const LISTS = {
  "claude-code": "claude --resume",
  codex: "codex resume",
  "gemini-cli": "gemini --list-sessions",
  reasonix: "reasonix --resume",
};

/** Reasonix lists from a cache, which its first listing after any outside change only starts to rebuild. */
function refreshReasonixCache(home) {
  const cache = ["sh", "-c", "cat ~/.reasonix/projects/*/sessions-v4/.query-cache/*/catalog-metadata.json"];
  const isRebuilt = async () => expect(await home.run(...cache)).toContain("egrets");
  return home.inTerminal(LISTS.reasonix, () => vi.waitFor(isRebuilt, PATIENCE), home.project);
}

for (const [agent, list] of Object.entries(LISTS)) {
  test(`${agent} lists our title, and the session still resumes`, async ({ home }) => {
    const { target } = await nativeSession(home, agent);
    await home.rpc("set_title", { target, title: TITLE });
    // Delivery follows the rename, and a sync waits for it.
    await home.rpc("sync");
    if (agent === "reasonix") await refreshReasonixCache(home);
    await home.inTerminal(list, (terminal) => terminal.shows(TITLE), home.project);

    const { command } = await home.rpc("resume_command", { target });
    expect(await home.resume(command, PROMPT)).toContain(PROMPT);
    expect((await home.session(agent)).title).toBe(TITLE);
  });
}
