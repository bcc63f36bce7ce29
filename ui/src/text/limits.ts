const MAX_LENGTH = 70_000;
const MAX_LINES = 2_500;
const MAX_DEPTH = 24;
/** Marks in one paragraph or table cost their square. This allows one with 1,500 of them, or many smaller ones. */
const MAX_COST = 1_500 ** 2;

const CONTAINER = / {0,3}(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])|\t| {4}/y;

function isTooDeep(line: string): boolean {
  CONTAINER.lastIndex = 0;
  for (let depth = 0; depth <= MAX_DEPTH; depth++) if (!CONTAINER.test(line)) return false;
  return true;
}

/** Whether parsing `text` as Markdown is quick. The parser is quadratic in nesting and in unmatched marks. */
export function isQuickToParse(text: string): boolean {
  if (text.length > MAX_LENGTH) return false;
  const lines = text.split(/\r\n?|\n/);
  if (lines.length > MAX_LINES || lines.some(isTooDeep)) return false;
  const marks = text.split(/\n[ \t\r]*\n/).map((block) => block.match(/[*_~[\]<|@`]/g)?.length ?? 0);
  return marks.reduce((cost, count) => cost + count ** 2, 0) <= MAX_COST;
}
