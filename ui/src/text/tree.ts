import type { Nodes } from "hast";

const MAX_NODES = 15_000;
const MAX_DEPTH = 48;

/** Whether a tree is small and shallow enough to lay out without a pause. */
export function isQuickToRender(root: Nodes): boolean {
  let room = MAX_NODES;
  const fits = (node: Nodes, depth: number): boolean =>
    --room >= 0 && depth <= MAX_DEPTH && (!("children" in node) || node.children.every((it) => fits(it, depth + 1)));
  return fits(root, 0);
}
