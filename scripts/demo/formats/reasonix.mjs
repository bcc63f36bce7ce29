import { basename, join } from "node:path";
import { appendJsonLines, randomId, TYPING_TIME } from "./files.mjs";

/**
 * Writes a legacy session: one message a line, and its BranchMeta.
 * @param {import("../steps.mjs").Conversation} conversation
 * @param {import("./files.mjs").Setting} setting
 */
export function writeReasonix({ title, steps }, { home, cwd, tick }) {
  const began = tick();
  /** @type {object[]} */
  const messages = [];
  /** @type {string | undefined} */
  let reasoning;

  /** @type {(role: string, fields: object) => void} */
  const add = (role, fields) => {
    messages.push({
      role,
      id: randomId("01DEMO0000").toUpperCase(),
      reasoning_content: reasoning,
      ...fields,
    });
    reasoning = undefined;
  };
  /** @type {(name: string, input: object, content: string) => void} */
  const addCall = (name, input, content) => {
    const id = randomId("call_");
    add("assistant", {
      tool_calls: [{ id, name, arguments: JSON.stringify(input) }],
    });
    add("tool", { tool_call_id: id, name, content });
  };

  for (const step of steps) {
    switch (step.kind) {
      case "user":
        add("user", {
          origin: "user",
          content: step.text,
          createdAt: Date.parse(tick(TYPING_TIME)),
        });
        break;
      case "think":
        reasoning = step.text;
        break;
      case "reply":
        add("assistant", { content: step.text });
        break;
      case "shell":
        addCall("bash", { command: step.command }, step.output);
        break;
      case "edit":
        addCall(
          "edit_file",
          { path: step.file, old_string: step.before, new_string: step.after },
          `edited ${step.file}`,
        );
        break;
      default:
        throw new Error(`The Reasonix demo writer has no ${step.kind} step.`);
    }
  }

  const id = `code-${basename(cwd)}-${began.slice(0, 16).replace(/\D/g, "")}`;
  const root = join(home, process.platform === "win32" ? "AppData/Roaming/reasonix" : ".reasonix");
  const path = join(root, "projects", cwd.replace(/[/\\:]/g, "-"), "sessions", `${id}.jsonl`);
  const times = { created_at: began, updated_at: tick() };
  appendJsonLines(path, messages);
  appendJsonLines(`${path}.meta`, [
    {
      id,
      ...times,
      custom_title: title,
      scope: "project",
      workspace_root: cwd,
      model: "deepseek/deepseek-chat",
    },
  ]);
}
