// Sessions to start from.
import { expect, vi } from "vitest";
import { REPLY } from "./model.js";
import { PATIENCE } from "./terminal.js";

export const PROMPT = "remember the heron";

const HEADLESS = {
  "gemini-cli": ["gemini", "-p"],
  reasonix: ["reasonix", "run"],
};

/** A one-turn session that the agent itself writes. Pickers hide the headless ones of Claude Code and Codex. */
export async function nativeSession(home, agent) {
  const interactive = { "claude-code": "claude", codex: "codex" }[agent];
  if (interactive) {
    const isSaved = async () => {
      const { messages } = await home.rpc("history_page", { target: (await home.session(agent)).target });
      expect(JSON.stringify(messages)).toContain(REPLY);
    };
    await home.inTerminal(`${interactive} '${PROMPT}'`, () => vi.waitFor(isSaved, PATIENCE), home.project);
  } else {
    await home.run(...HEADLESS[agent], PROMPT);
  }
  return home.session(agent);
}

/** Larger than what Reasonix keeps inline. */
const LONG_OUTPUT = `${"filler line\n".repeat(6000)}tool-said-kestrel`;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const LAST_WORDS = "The answer is plover.";
export const CARRIED = ["/etc holds the heron", "Looking now.", "ls birds", "tool-said-kestrel", LAST_WORDS];
export const DROPPED = ["private-thought", "injected-rule"];

function claudeFile(project) {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } };
  const call = { type: "tool_use", id: "call_bird", name: "Bash", input: { command: "ls birds" } };
  const records = [
    ["user", "<system-reminder>injected-rule</system-reminder>"],
    ["user", [{ type: "text", text: CARRIED[0] }, image]],
    ["assistant", [{ type: "thinking", thinking: "private-thought" }, { type: "text", text: CARRIED[1] }, call]],
    ["user", [{ type: "tool_result", tool_use_id: call.id, content: LONG_OUTPUT }]],
    ["assistant", [{ type: "text", text: LAST_WORDS }]],
  ].map(([role, content], at) => {
    const timestamp = new Date().toISOString();
    return {
      type: role,
      uuid: `u${at}`,
      parentUuid: at ? `u${at - 1}` : null,
      cwd: project,
      timestamp,
      message: { role, content },
    };
  });
  return [".claude/projects/app/11111111-1111-4111-8111-111111111111.jsonl", records];
}

function codexFile(project) {
  const id = "22222222-2222-4222-8222-222222222222";
  const said = (role, text, ...more) => ({ type: "message", role, content: [{ type: "input_text", text }, ...more] });
  const items = [
    said("developer", "injected-rule"),
    said("user", CARRIED[0], { type: "input_image", image_url: `data:image/png;base64,${PIXEL}` }),
    { type: "reasoning", summary: [{ type: "summary_text", text: "private-thought" }] },
    said("assistant", CARRIED[1]),
    { type: "function_call", name: "exec_command", arguments: '{"cmd":"ls birds"}', call_id: "call_bird" },
    { type: "function_call_output", call_id: "call_bird", output: LONG_OUTPUT },
    said("assistant", LAST_WORDS),
  ].map((payload) => ({ type: "response_item", payload }));
  const records = [{ type: "session_meta", payload: { id, cwd: project } }, ...items];
  const timestamp = new Date().toISOString();
  return [`.codex/sessions/rollout-2027-01-01T00-00-00-${id}.jsonl`, records.map((it) => ({ timestamp, ...it }))];
}

/** A conversation with reasoning, context, an image and a tool call, from an agent other than `target`. */
export function foreignSession(home, target) {
  const [agent, file] = target === "claude-code" ? ["codex", codexFile] : ["claude-code", claudeFile];
  const [name, records] = file(home.project);
  home.write(name, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return home.session(agent);
}
