import { create } from "zustand";
import type { Lifecycle, Parent, SessionLink, Workspace } from "../bindings";
import type { Match } from "./navigation";

/** What actions need of a session. Both a summary and a search hit have it. */
export interface SessionRow extends SessionLink {
  lifecycle: Lifecycle;
  workspaceId: string;
  pinned?: boolean;
  /** A hit has one only if it is a subagent. */
  parent?: Parent | string | null;
}

/** One line of the sidebar: a workspace, another heading, or a session at `offset` in its group. */
export type Entry =
  | { key: string; workspace: Workspace; session?: undefined }
  | { key: string; workspace?: undefined; session?: undefined }
  | { key: string; session: SessionRow; workspace?: undefined; match?: Match; offset?: number };

interface SelectionState {
  /** With `all`, the rows that are left out; otherwise the rows that are selected. */
  rows: ReadonlyMap<string, SessionRow>;
  /** Everything in the view or search, loaded or not. */
  all: boolean;
  /** The line that the keyboard is on. */
  cursor?: { index: number; entry: Entry };
  /** Where a Shift range starts. */
  anchor?: number;
}

export const useSelection = create<SelectionState>(() => ({ rows: new Map(), all: false }));

export function isSelected({ rows, all }: SelectionState, targetKey: string): boolean {
  return rows.has(targetKey) !== all;
}

export function selectOnly(rows: SessionRow[]) {
  useSelection.setState({ rows: new Map(rows.map((row) => [row.targetKey, row])), all: false });
}

export function selectAll() {
  useSelection.setState({ rows: new Map(), all: true });
}

export function toggleSelected(row: SessionRow) {
  const rows = new Map(useSelection.getState().rows);
  if (!rows.delete(row.targetKey)) rows.set(row.targetKey, row);
  useSelection.setState({ rows });
}

export function resetSelection() {
  useSelection.setState({ rows: new Map(), all: false, cursor: undefined, anchor: undefined });
}

/** Drops a session that has left the list, so that no action reaches it unseen. */
export function deselect(targetKey: string) {
  const { rows, all } = useSelection.getState();
  const row = rows.get(targetKey);
  if (row && !all) toggleSelected(row);
}

/** Keeps the cursor and the selection on a line whose position or content has changed. */
export function trackEntry(index: number, entry: Entry) {
  const { cursor, anchor, rows } = useSelection.getState();
  if (cursor?.entry.key === entry.key) {
    useSelection.setState({ cursor: { index, entry }, anchor: anchor === cursor.index ? index : anchor });
  }
  if (entry.session && rows.has(entry.key) && rows.get(entry.key) !== entry.session) {
    useSelection.setState({ rows: new Map(rows).set(entry.key, entry.session) });
  }
}
