import { ClaudeCode } from "./claude-code.mjs";
import { Codex } from "./codex.mjs";

/** @type {Record<string, typeof import("./transcript.mjs").Transcript>} */
export const FORMATS = { claude: ClaudeCode, codex: Codex };
