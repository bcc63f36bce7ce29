import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { appendJsonLines, randomId, TYPING_TIME } from "./files.mjs";

/**
 * Writes a rollout that holds each message twice, as Codex does: for the model and for the screen.
 * @param {import("../steps.mjs").Conversation} conversation
 * @param {import("./files.mjs").Setting} setting
 */
export function writeCodex({ title, archived, steps }, { home, cwd, tick }) {
  const id = randomUUID();
  const began = tick();
  /** @type {object[]} */
  const records = [];
  let turnId = "";

  /** @type {(type: string, payload: object) => void} */
  const add = (type, payload) => void records.push({ timestamp: tick(3), type, payload });
  /** @type {(type: string, call: object, output: string, exitCode: number) => void} */
  const addCall = (type, call, output, exitCode) => {
    const callId = randomId("call_");
    const result = JSON.stringify({
      output,
      metadata: { exit_code: exitCode, duration_seconds: 0.4 },
    });
    add("response_item", { type, call_id: callId, ...call });
    add("response_item", {
      type: `${type}_output`,
      call_id: callId,
      output: result,
    });
  };

  const program = {
    originator: "codex_cli_rs",
    cli_version: "0.98.0",
    source: "cli",
    model_provider: "openai",
  };
  add("session_meta", {
    id,
    timestamp: began,
    cwd,
    ...program,
    git: { branch: "main" },
  });
  for (const [index, step] of steps.entries()) {
    switch (step.kind) {
      case "user":
        tick(TYPING_TIME);
        turnId = randomUUID();
        add("event_msg", { type: "task_started", turn_id: turnId });
        add("turn_context", { turn_id: turnId, cwd, model: "gpt-5-codex" });
        add("response_item", {
          type: "message",
          role: "user",
          content: [{ type: "input_text", text: step.text }],
        });
        add("event_msg", { type: "user_message", message: step.text });
        break;
      case "think":
        add("event_msg", { type: "agent_reasoning", text: step.text });
        add("response_item", {
          type: "reasoning",
          summary: [{ type: "summary_text", text: step.text }],
        });
        break;
      case "reply": {
        const content = [{ type: "output_text", text: step.text }];
        add("event_msg", { type: "agent_message", message: step.text });
        add("response_item", { type: "message", role: "assistant", content });
        const endsTurn = (steps[index + 1]?.kind ?? "user") === "user";
        if (endsTurn)
          add("event_msg", {
            type: "task_complete",
            turn_id: turnId,
            last_agent_message: step.text,
          });
        break;
      }
      case "shell": {
        const call = {
          name: "shell",
          arguments: JSON.stringify({ command: ["bash", "-lc", step.command] }),
        };
        addCall("function_call", call, step.output, step.exitCode);
        break;
      }
      case "edit": {
        const hunk = `${step.before.replace(/^/gm, "-")}\n${step.after.replace(/^/gm, "+")}`;
        const input = `*** Begin Patch\n*** Update File: ${step.file}\n@@\n${hunk}\n*** End Patch`;
        addCall("custom_tool_call", { name: "apply_patch", input }, `M ${step.file}`, 0);
        break;
      }
      default:
        throw new Error(`The Codex demo writer has no ${step.kind} step.`);
    }
  }

  const folder = archived ? "archived_sessions" : join("sessions", ...began.slice(0, 10).split("-"));
  const name = `rollout-${began.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`;
  appendJsonLines(join(home, ".codex", folder, name), records);
  if (title)
    appendJsonLines(join(home, ".codex/session_index.jsonl"), [{ id, thread_name: title, updated_at: tick() }]);
}
