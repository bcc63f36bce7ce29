// The vocabulary that demo conversations are written in, whichever agent's format they are saved in.

/**
 * @typedef {{ kind: "user" | "reply" | "think" | "compaction", text: string }
 *   | { kind: "shell", command: string, output: string, exitCode: number }
 *   | { kind: "edit", file: string, before: string, after: string }
 *   | { kind: "subagent", description: string, steps: Step[] }
 *   | { kind: "interrupt" }} Step
 *
 * @typedef {object} Conversation
 * @property {"claude-code" | "codex" | "reasonix"} agent
 * @property {number} hoursAgo When it began.
 * @property {string} [title]
 * @property {boolean} [archived] Codex only.
 * @property {Step[]} steps Subagents, compactions and interrupts are for Claude Code only.
 *
 * @typedef {{ folder: string, conversations: Conversation[] }} Project
 */

/** @param {"user" | "reply" | "think" | "compaction"} kind */
function paragraphs(kind) {
  return (/** @type {string[]} */ ...parts) => ({
    kind,
    text: parts.join("\n\n"),
  });
}

export const user = paragraphs("user");
export const reply = paragraphs("reply");
export const think = paragraphs("think");
export const compaction = paragraphs("compaction");

/** @type {Step} */
export const interrupt = { kind: "interrupt" };

/** @type {(command: string, output: string[], exitCode?: number) => Step} */
export const shell = (command, output, exitCode = 0) => ({
  kind: "shell",
  command,
  output: lines(...output),
  exitCode,
});

/** @type {(file: string, before: string, after: string) => Step} */
export const edit = (file, before, after) => ({
  kind: "edit",
  file,
  before,
  after,
});

/** @type {(description: string, steps: Step[]) => Step} */
export const subagent = (description, steps) => ({
  kind: "subagent",
  description,
  steps,
});

/** @type {(...parts: string[]) => string} */
export const lines = (...parts) => parts.join("\n");

/** @type {(language: string, ...source: string[]) => string} */
export const code = (language, ...source) => lines(`\`\`\`${language}`, ...source, "```");

/** @type {(header: string, ...rows: string[]) => string} */
export const table = (header, ...rows) =>
  lines(...[header, header.replace(/[^|]+/g, " --- ").trim(), ...rows].map((row) => `| ${row} |`));

/** @param {number} style */
function ansi(style) {
  return (/** @type {string} */ text) => `\x1b[${style}m${text}\x1b[0m`;
}

export const bold = ansi(1);
export const dim = ansi(2);
export const red = ansi(31);
export const green = ansi(32);
export const yellow = ansi(33);
