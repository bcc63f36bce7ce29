import { ChatGpt } from "./chatgpt.mjs";
import { ClaudeCode } from "./claude-code.mjs";
import { Codex } from "./codex.mjs";
import { GeminiCli } from "./gemini-cli.mjs";
import { OpenCode } from "./opencode.mjs";
import { Reasonix, ReasonixLegacy } from "./reasonix.mjs";

/** @type {Record<string, typeof import("./transcript.mjs").Transcript>} */
export const FORMATS = {
  claude: ClaudeCode,
  codex: Codex,
  gemini: GeminiCli,
  opencode: OpenCode,
  reasonix: Reasonix,
  "reasonix-legacy": ReasonixLegacy,
  chatgpt: ChatGpt,
};
