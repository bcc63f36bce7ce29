import { RIGHT_TO_LEFT } from "./display";

/** Parsed Markdown, or coloured code. */
type Branch = string | { tag?: string; children: Branch[] };

const MAX_WEIGHT = 20_000;
const MAX_DEPTH = 48;
const CODE_BLOCK_WEIGHT = 50;
const DIRECTION_CHANGE_WEIGHT = 20;
const FORMULA_WEIGHT = 10;

/** About how many plain nodes would take as long. A formula makes up to an element for each character. */
function weightOf(node: Branch): number {
  if (typeof node === "string") return RIGHT_TO_LEFT.test(node) ? DIRECTION_CHANGE_WEIGHT : 1;
  if (node.tag === "pre") return CODE_BLOCK_WEIGHT;
  return node.tag === "formula" ? FORMULA_WEIGHT + textOf(node).length : 1;
}

export function textOf(node: Branch): string {
  return typeof node === "string" ? node : node.children.map(textOf).join("");
}

/** Whether a tree is small and shallow enough to lay out without a pause. */
export function isQuickToRender(tree: Branch[]): boolean {
  let room = MAX_WEIGHT;
  const fit = (nodes: Branch[], depth: number): boolean =>
    nodes.every((node) => {
      room -= weightOf(node);
      return room >= 0 && (typeof node === "string" || (depth < MAX_DEPTH && fit(node.children, depth + 1)));
    });
  return fit(tree, 0);
}
