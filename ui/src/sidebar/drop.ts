import { apply, attempt } from "../actions/operations";
import { type Context, within } from "../actions/subject";
import { commands } from "../bindings";
import { canPlaceByHand } from "../state/listing";
import type { Lines } from "./lines";

/** What letting go would do, and how to show it on the line under the pointer. */
export interface Drop {
  mark: "into" | "before" | "after";
  run: () => unknown;
}

export async function dropOn(
  lines: Lines,
  index: number,
  isLowerHalf: boolean,
  dragged: Context,
): Promise<Drop | undefined> {
  const [entry, next] = await lines.load(index, index + 1);
  if (!entry) return undefined;

  if (dragged.workspace) {
    const { workspaceId } = dragged.workspace;
    const reorder = (before?: string) => () => attempt(commands.reorderWorkspace({ workspaceId, before }));
    const endsSection = !next?.session && (isLowerHalf || !entry.workspace);
    const before = (endsSection ? next : entry)?.workspace?.workspaceId;
    if (before === workspaceId || !(endsSection || entry.workspace)) return undefined;
    return { mark: endsSection ? "after" : "before", run: reorder(before) };
  }

  const subject = within(dragged.sessions, "active", "archived");
  if (!subject) return undefined;
  if (!entry.session || !canPlaceByHand()) {
    const workspaceId = (entry.workspace ?? entry.session)?.workspaceId;
    if (!workspaceId) return undefined;
    const isThere = subject.rows.length > 0 && subject.rows.every((row) => row.workspaceId === workspaceId);
    return isThere ? undefined : { mark: "into", run: () => apply("move", subject, { workspaceId }) };
  }
  const before = (isLowerHalf ? next : entry)?.session?.targetKey;
  if (subject.rows.length === 0 || subject.rows.some((row) => [before, entry.key].includes(row.targetKey)))
    return undefined;
  const destination = { workspaceId: entry.session.workspaceId, before, last: !before };
  return { mark: isLowerHalf ? "after" : "before", run: () => apply("move", subject, destination) };
}
