import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { appendJsonLines, randomId, TYPING_TIME } from "./files.mjs";

/**
 * @param {import("../steps.mjs").Conversation} conversation
 * @param {import("./files.mjs").Setting} setting
 */
export function writeClaudeCode({ title, steps }, setting) {
  const sessionId = randomUUID();
  const stem = join(setting.home, ".claude/projects", setting.cwd.replace(/[^A-Za-z0-9]/g, "-"), sessionId);
  const records = transcript(steps, { ...setting, sessionId, stem });
  if (title) records.push({ type: "ai-title", aiTitle: title, sessionId });
  appendJsonLines(`${stem}.jsonl`, records);
}

/**
 * @param {import("../steps.mjs").Step[]} steps
 * @param {import("./files.mjs").Setting & { sessionId: string, stem: string, agentId?: string }} session
 */
function transcript(steps, session) {
  const { cwd, tick, sessionId, agentId } = session;
  /** @type {Record<string, unknown>[]} */
  const records = [];
  let messageId = randomId("msg_");

  /** @type {(type: string, fields: object, seconds?: number) => void} */
  const add = (type, fields, seconds) => {
    const place = {
      uuid: randomUUID(),
      parentUuid: records.at(-1)?.uuid ?? null,
      timestamp: tick(seconds),
    };
    const context = {
      sessionId,
      agentId,
      isSidechain: Boolean(agentId),
      cwd,
      gitBranch: "main",
      version: "2.1.358",
    };
    records.push({ type, ...place, ...context, ...fields });
  };
  /** @type {(content: unknown, fields?: object, seconds?: number) => void} */
  const addUser = (content, fields, seconds) => {
    add("user", { message: { role: "user", content }, ...fields }, seconds);
    messageId = randomId("msg_");
  };
  /** @type {(block: object, stopReason: string | null, fields?: object) => void} */
  const addBlock = (block, stopReason, fields) => {
    const usage = {
      input_tokens: 900 + 340 * records.length,
      output_tokens: JSON.stringify(block).length >> 2,
    };
    const message = {
      id: messageId,
      role: "assistant",
      model: "claude-sonnet-4-5",
      content: [block],
      usage,
    };
    add("assistant", {
      message: { ...message, stop_reason: stopReason },
      ...fields,
    });
  };
  /** @type {(name: string, input: object) => string} */
  const addCall = (name, input) => {
    const id = randomId("toolu_");
    addBlock({ type: "tool_use", id, name, input }, "tool_use");
    return id;
  };
  /** @type {(id: string, content: string, failed?: boolean, toolUseResult?: object) => void} */
  const addResult = (id, content, failed, toolUseResult) =>
    addUser([{ type: "tool_result", tool_use_id: id, content, is_error: failed }], { toolUseResult });

  for (const [index, step] of steps.entries()) {
    const next = steps[index + 1]?.kind ?? "user";
    switch (step.kind) {
      case "user":
        addUser(step.text, agentId ? {} : { origin: { kind: "human" } }, TYPING_TIME);
        break;
      case "think":
        addBlock({ type: "thinking", thinking: step.text, signature: "" }, null);
        break;
      case "reply": {
        const stopReason = next === "user" || next === "compaction" ? "end_turn" : null;
        addBlock(
          { type: "text", text: step.text },
          stopReason,
          next === "interrupt" ? { isAbortedMidStream: true } : {},
        );
        break;
      }
      case "shell":
        addResult(addCall("Bash", { command: step.command }), step.output, step.exitCode !== 0);
        break;
      case "edit": {
        const input = {
          file_path: join(cwd, step.file),
          old_string: step.before,
          new_string: step.after,
        };
        addResult(addCall("Edit", input), `Updated ${step.file}.`);
        break;
      }
      case "subagent": {
        const { description } = step;
        const [prompt, report = ""] = [step.steps[0], step.steps.at(-1)].map((end) =>
          end && "text" in end ? end.text : "",
        );
        const toolUseId = addCall("Agent", {
          description,
          prompt,
          subagent_type: "general-purpose",
        });
        const child = { ...session, agentId: randomId("a") };
        const childStem = join(session.stem, "subagents", `agent-${child.agentId}`);
        appendJsonLines(`${childStem}.jsonl`, transcript(step.steps, child));
        appendJsonLines(`${childStem}.meta.json`, [{ agentType: "general-purpose", description, toolUseId }]);
        addResult(toolUseId, report, false, {
          status: "completed",
          agentId: child.agentId,
        });
        break;
      }
      case "interrupt":
        addUser([{ type: "text", text: "[Request interrupted by user]" }]);
        break;
      case "compaction": {
        const links = {
          parentUuid: null,
          logicalParentUuid: records.at(-1)?.uuid,
        };
        add("system", {
          ...links,
          subtype: "compact_boundary",
          compactMetadata: { trigger: "auto" },
        });
        addUser(step.text, { isCompactSummary: true });
        break;
      }
    }
  }
  return records;
}
