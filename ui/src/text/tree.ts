import type { Nodes } from "hast";
import { RIGHT_TO_LEFT } from "./display";

const MAX_WEIGHT = 20_000;
const MAX_DEPTH = 48;
const CODE_BLOCK_WEIGHT = 50;
const DIRECTION_CHANGE_WEIGHT = 20;
const FORMULA_WEIGHT = 10;

/** About how many plain nodes would take as long. A formula makes up to an element for each character. */
function weightOf(node: Nodes): number {
  if (node.type === "text" && RIGHT_TO_LEFT.test(node.value)) return DIRECTION_CHANGE_WEIGHT;
  if (node.type !== "element") return 1;
  if (node.tagName === "pre") return CODE_BLOCK_WEIGHT;
  const isFormula = node.tagName === "code" && /math/.test(String(node.properties.className));
  const [tex] = node.children;
  return isFormula && tex?.type === "text" ? FORMULA_WEIGHT + tex.value.length : 1;
}

/** Whether a tree is small and shallow enough to lay out without a pause. */
export function isQuickToRender(root: Nodes): boolean {
  let room = MAX_WEIGHT;
  const fits = (node: Nodes, depth: number): boolean => {
    room -= weightOf(node);
    return (
      room >= 0 && depth <= MAX_DEPTH && (!("children" in node) || node.children.every((it) => fits(it, depth + 1)))
    );
  };
  return fits(root, 0);
}
