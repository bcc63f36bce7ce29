// Writes small conversations as each agent stores them.
import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

let clock = Date.parse("2026-03-02T09:00:00Z");

/** Later records are newer, so the last conversation written is listed first. */
function tick() {
  clock += 1000;
  return new Date(clock).toISOString();
}

function appendLines(path, ...records) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

/** A Claude Code session that can go on growing. */
export class ClaudeSession {
  last = null;

  constructor(home, project, { sessionId = randomUUID(), agentId } = {}) {
    Object.assign(this, { home, project, sessionId, agentId });
    const stem = join(home, ".claude/projects", `-projects-${project}`, sessionId);
    this.path = agentId ? join(stem, `subagents/agent-${agentId}.jsonl`) : `${stem}.jsonl`;
    this.target = { sessionPath: this.path };
  }

  record(type, message) {
    const { sessionId, agentId, last: parentUuid } = this;
    this.last = randomUUID();
    const place = { uuid: this.last, parentUuid, sessionId, agentId, isSidechain: Boolean(agentId) };
    appendLines(this.path, { type, ...place, cwd: `/projects/${this.project}`, timestamp: tick(), message });
    return this;
  }

  prompt(content) {
    return this.record("user", { role: "user", content });
  }

  assistant(content, stopReason) {
    const message = { id: `msg_${randomUUID()}`, role: "assistant", model: "test-model", content };
    return this.record("assistant", { ...message, stop_reason: stopReason });
  }

  reply(text, thinking) {
    return this.assistant([...(thinking ? [{ type: "thinking", thinking }] : []), { type: "text", text }], "end_turn");
  }

  turn(prompt, reply = "Done.") {
    return this.prompt(prompt).reply(reply);
  }

  tool(name, input, content, id = `toolu_${randomUUID()}`) {
    this.assistant([{ type: "tool_use", id, name, input }], "tool_use");
    return this.prompt([{ type: "tool_result", tool_use_id: id, content }]);
  }

  subagent(description, report) {
    const [agentId, toolUseId] = ["a1b2c3d", `toolu_${randomUUID()}`];
    const child = new ClaudeSession(this.home, this.project, { sessionId: this.sessionId, agentId });
    child.turn(description, report);
    appendLines(child.path.replace(/jsonl$/, "meta.json"), { description, toolUseId });
    return this.tool("Agent", { description, prompt: description }, "Finished.", toolUseId);
  }
}

export function writeCodex(home, project, prompt, reply) {
  const [id, timestamp, turn] = [randomUUID(), tick(), randomUUID()];
  const line = (type, payload) => ({ timestamp: tick(), type, payload });
  const item = (role, type, text) => line("response_item", { type: "message", role, content: [{ type, text }] });
  appendLines(
    join(home, `.codex/sessions/2026/03/02/rollout-2026-03-02T09-00-00-${id}.jsonl`),
    line("session_meta", { id, timestamp, cwd: `/projects/${project}`, source: "cli", cli_version: "0.98.0" }),
    line("event_msg", { type: "task_started", turn_id: turn }),
    item("user", "input_text", "<environment_context>\n  <shell>injected-shell</shell>\n</environment_context>"),
    item("user", "input_text", prompt),
    line("event_msg", { type: "user_message", message: prompt }),
    line("event_msg", { type: "agent_message", message: reply }),
    item("assistant", "output_text", reply),
    line("event_msg", { type: "task_complete", turn_id: turn }),
  );
}

/** A legacy session and its sidecar. Returns the session's path. */
export function writeReasonix(home, project, prompt, reply) {
  const [id, at] = [`chat-${randomUUID()}`, tick()];
  const path = join(home, `.reasonix/projects/-projects-${project}/sessions/${id}.jsonl`);
  appendLines(path, { role: "user", content: prompt }, { role: "assistant", content: reply });
  appendLines(`${path}.meta`, { id, created_at: at, updated_at: at, workspace_root: `/projects/${project}` });
  return path;
}

/** A hash of every file in the agents' folders, by path. */
export function hashAgentFiles(home) {
  const files = [".claude", ".codex", ".reasonix"]
    .flatMap((folder) => readdirSync(join(home, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(files.map((path) => [path, createHash("sha256").update(readFileSync(path)).digest("hex")]));
}
