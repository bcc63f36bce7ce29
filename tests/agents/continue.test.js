import { expect } from "vitest";
import { test } from "./support/home.js";
import { historyOf } from "./support/model.js";
import { CARRIED, DROPPED, foreignSession, LAST_WORDS, nativeSession } from "./support/sessions.js";

for (const agent of ["claude-code", "codex", "gemini-cli", "opencode", "reasonix"]) {
  test(`${agent} resumes another agent's conversation, and its model gets the earlier turns`, async ({ home }) => {
    const { target } = await foreignSession(home, agent);
    const { command } = await home.rpc("continue_in", { target, agent, operationId: "continue-1" });
    const sent = await home.resume(command, LAST_WORDS);

    const places = CARRIED.map((text) => sent.indexOf(text));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(sent.match(/call_bird"/g)).toHaveLength(2);
    for (const text of DROPPED) expect(sent).not.toContain(text);
  });
}

test("reasonix goes on with its own system prompt once the project has a session", async ({ home }) => {
  await nativeSession(home, "reasonix");
  const [own] = JSON.parse(home.model.requests.map(historyOf).find(Boolean));
  const { target } = await foreignSession(home, "reasonix");
  const { command } = await home.rpc("continue_in", { target, agent: "reasonix", operationId: "continue-1" });
  const [first] = JSON.parse(await home.resume(command, LAST_WORDS));
  expect(first).toEqual({ ...own, role: "system" });
});
