import type { KeyboardEvent } from "react";
import { openMenu } from "../actions/ActionMenu";
import { contextOfEntry } from "../actions/subject";
import { showError } from "../actions/toasts";
import { hasMod } from "../components/keyboard";
import { focusOn } from "../state/navigation";
import { setCollapsed } from "../state/preferences";
import { useSelection } from "../state/selection";
import { choose, type Lines, lineId, toggleCollapsed } from "./lines";

const PLAIN = { range: false, toggle: false };
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** Keys are handled in order, though one may have to wait for its line to load. */
let moves = Promise.resolve();

/** Moves the cursor `by` lines. With `toggle`, the selection stays as it is. */
export function moveCursor(lines: Lines, by: number, reveal: (index: number) => void, modifiers = PLAIN) {
  const move = async () => {
    const { cursor } = useSelection.getState();
    // If the cursor's line has left the list, the next one has already taken its place.
    const [current] = cursor ? await lines.load(cursor.index, cursor.index) : [];
    const from = cursor && (by < 0 || current?.key === cursor.entry.key) ? cursor.index : (cursor?.index ?? 0) - 1;
    const index = Math.max(0, Math.min(lines.length - 1, from + by));
    const [entry] = await lines.load(index, index);
    if (!entry) return;
    reveal(index);
    if (modifiers.toggle && !modifiers.range) useSelection.setState({ cursor: { index, entry } });
    else await choose(lines, index, entry, modifiers);
  };
  moves = moves.then(move).catch(showError);
}

/** The keys of a tree. Returns whether `event` was one of them. */
export function handleListKey(event: KeyboardEvent, lines: Lines, reveal: (index: number) => void): boolean {
  if (event.altKey) return false;
  const step = STEPS[event.key];
  if (step) {
    moveCursor(lines, step, reveal, { range: event.shiftKey, toggle: hasMod(event) });
    return true;
  }
  const { cursor } = useSelection.getState();
  if (!cursor) return false;
  const { index, entry } = cursor;
  const workspaceId = entry.workspace?.workspaceId;

  switch (event.shiftKey && event.key === "F10" ? "ContextMenu" : event.key) {
    case "ContextMenu": {
      const line = document.getElementById(lineId(index)) ?? event.currentTarget;
      openMenu(line.getBoundingClientRect(), contextOfEntry(entry));
      return true;
    }
    case "Enter":
      if (workspaceId) toggleCollapsed(workspaceId);
      else void choose(lines, index, entry, PLAIN).then(() => setTimeout(focusOn, 0, "history"));
      return true;
    case " ":
      if (workspaceId) toggleCollapsed(workspaceId);
      else void choose(lines, index, entry, { range: false, toggle: true });
      return true;
    case "ArrowLeft":
      if (entry.workspace) setCollapsed(entry.workspace.workspaceId, true);
      else if (entry.offset !== undefined) moveCursor(lines, -entry.offset - 1, reveal);
      return true;
    case "ArrowRight":
      if (workspaceId) setCollapsed(workspaceId, false);
      return true;
    default:
      return false;
  }
}
