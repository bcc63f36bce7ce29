import type { Agent } from "../bindings";

/** The same in every language. */
export const AGENT_NAMES: Record<Agent, string> = {
  "claude-code": "Claude Code",
  codex: "Codex",
  reasonix: "Reasonix",
  "gemini-cli": "Gemini CLI",
  opencode: "OpenCode",
  chatgpt: "ChatGPT",
  "claude-ai": "Claude.ai",
  threadkeep: "Threadkeep",
};

export const AGENTS = Object.keys(AGENT_NAMES) as Agent[];
