import type { Agent } from "../bindings";

/** The agents that keep their conversations in a folder, and take one back. */
export const LOCAL_AGENTS: Agent[] = ["claude-code", "codex", "gemini-cli", "opencode", "reasonix"];
