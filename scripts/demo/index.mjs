import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { writeClaudeCode } from "./formats/claude-code.mjs";
import { writeCodex } from "./formats/codex.mjs";
import { writeReasonix } from "./formats/reasonix.mjs";
import { birdsong } from "./projects/birdsong.mjs";
import { homelab } from "./projects/homelab.mjs";
import { ledgerline } from "./projects/ledgerline.mjs";
import { recipes } from "./projects/recipes.mjs";
import { tidepool } from "./projects/tidepool.mjs";

const WRITERS = {
  "claude-code": writeClaudeCode,
  codex: writeCodex,
  reasonix: writeReasonix,
};
const HOUR_MS = 3_600_000;

/**
 * Fills `home` with made-up conversations, saved as each agent saves them and dated up to now.
 * @param {string} home
 */
export function writeDemoHome(home) {
  for (const { folder, conversations } of [tidepool, ledgerline, homelab, birdsong, recipes]) {
    const cwd = join(home, "code", folder);
    mkdirSync(cwd, { recursive: true });
    for (const conversation of conversations) {
      let time = Date.now() - conversation.hoursAgo * HOUR_MS;
      const tick = (seconds = 6) => {
        time += seconds * 1000;
        return new Date(time).toISOString();
      };
      WRITERS[conversation.agent](conversation, { home, cwd, tick });
    }
  }
}
