import type { CacheSnapshot } from "virtua";
import type { Row } from "./rows";

// These follow history.css and text.css, and err on the low side: a row too many costs less than a gap.
const FOLD = 26;
const LINE = 22;
const BLANK_LINE = 10;
const CHARACTERS_PER_LINE = 125;
const AROUND_TEXT = 14;
const AROUND_PROMPT = 76;
const CUT_PROMPT = 224;

function textHeight({ pieces }: Row): number {
  const lines = pieces.flatMap(({ part }) => part.text.split("\n", 100));
  return lines.reduce((sum, line) => sum + (Math.ceil(line.length / CHARACTERS_PER_LINE) * LINE || BLANK_LINE), 0);
}

function rowHeight(row: Row): number {
  if (row.kind === "text") return AROUND_TEXT + textHeight(row);
  return row.message.kind === "prompt" ? AROUND_PROMPT + Math.min(CUT_PROMPT, textHeight(row)) : FOLD;
}

/**
 * What the virtualizer starts from, and corrects as it measures. With one height for all, it renders several times
 * too many long replies, or takes a frame for each handful of folded lines.
 */
export function guessHeights(rows: Row[]): CacheSnapshot {
  return [rows.map(rowHeight)];
}
