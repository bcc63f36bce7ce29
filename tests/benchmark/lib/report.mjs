// Figures, their targets, and the Markdown that shows them.

/** @typedef {"ms" | "MB" | "MB/s" | "%" | ""} Unit */

/**
 * @typedef {object} Row
 * @property {string} measure
 * @property {Unit} unit
 * @property {(number | null)[]} figures One for each of the table's columns.
 * @property {number} [ratio]
 * @property {string} [target]
 * @property {boolean} [met]
 * @property {object} [detail] Goes to the JSON file only.
 */

/** @typedef {{ title: string, columns: string[], rows: Row[] }} Table */

/**
 * A cost that should be `factor` times smaller than the peer's, which is the second figure.
 * @type {(measure: string, unit: Unit, figures: (number | null)[], factor?: number) => Row}
 */
export function versus(measure, unit, figures, factor) {
  const [ours, theirs] = figures;
  if (ours === null || theirs === null) return { measure, unit, figures };
  const ratio = theirs / ours;
  return { measure, unit, figures, ratio, ...(factor && { target: `${factor}x`, met: ratio >= factor }) };
}

/** @type {(measure: string, unit: Unit, value: number, limit: number) => Row} */
export function under(measure, unit, value, limit) {
  return { measure, unit, figures: [value], target: `under ${limit} ${unit}`, met: value < limit };
}

/** @type {(measure: string, unit: Unit, value: number, floor: number) => Row} */
export function atLeast(measure, unit, value, floor) {
  return { measure, unit, figures: [value], target: `${floor} ${unit}`, met: value >= floor };
}

/** @param {Table} table */
export function markdown({ title, columns, rows }) {
  const hasRatios = rows.some((row) => row.ratio !== undefined);
  /** @type {(ratio: string) => string[]} */
  const ratioCell = (ratio) => (hasRatios ? [ratio] : []);
  const head = ["Measure", ...columns, ...ratioCell("Ratio"), "Target", "Result"];
  const body = rows.map(({ measure, unit, figures, ratio, target = "", met }) => [
    measure,
    ...columns.map((_, column) => figure(figures[column] ?? null, unit)),
    ...ratioCell(ratio === undefined ? "" : `${rounded(ratio)}x`),
    target,
    met === undefined ? "" : met ? "met" : "**missed**",
  ]);
  const [first, ...rest] = [head, ...body].map((cells) => `| ${cells.join(" | ")} |`);
  return [`### ${title}`, "", first, `|${"---|".repeat(head.length)}`, ...rest, ""].join("\n");
}

/** @type {(value: number | null, unit: Unit) => string} */
function figure(value, unit) {
  if (value === null) return "";
  return unit === "ms" && value >= 1000 ? `${rounded(value / 1000)} s` : `${rounded(value)} ${unit}`.trim();
}

/** @param {number} value */
function rounded(value) {
  const digits = Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 1 ? 1 : 2;
  return value.toLocaleString("en", { maximumFractionDigits: digits });
}
