import type { KeyboardEvent } from "react";
import { openMenu } from "../actions/menu";
import { contextOfEntry } from "../actions/subject";
import { showError } from "../actions/toasts";
import { focusWhenShown } from "../components/focus";
import { hasMod } from "../components/keyboard";
import { useNavigation } from "../state/navigation";
import { setCollapsed } from "../state/preferences";
import { type Entry, useSelection } from "../state/selection";
import { choose, type Lines, lineId, shownList, toggleCollapsed } from "./lines";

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

/** Opens the conversation after or before the cursor, passing over headings. The focus stays in its pane. */
export function openNeighbour(by: -1 | 1) {
  const move = async () => {
    if (!shownList.current) return;
    const { lines, reveal } = shownList.current;
    const { cursor } = useSelection.getState();
    const wasReading = !document.activeElement?.closest(".sidebar");
    for (let index = cursor?.index ?? 0; index >= 0 && index < lines.length; index += by) {
      const [entry] = await lines.load(index, index);
      const isCurrent =
        entry?.key === cursor?.entry.key || entry?.key === useNavigation.getState().opened?.link.targetKey;
      if (!entry?.session || isCurrent || (by < 0 && index === cursor?.index)) continue;
      reveal(index);
      await choose(lines, index, entry, PLAIN);
      if (wasReading) focusWhenShown("history");
      return;
    }
  };
  moves = moves.then(move).catch(showError);
}

/** A date has no actions of its own, so its heading offers the other ways to group and sort. */
export function openEntryMenu(anchor: DOMRect, entry: Entry) {
  openMenu(anchor, contextOfEntry(entry), entry.session || entry.workspace ? undefined : ["grouping", "sorting"]);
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
  const group = entry.session ? undefined : entry.key;

  switch (event.shiftKey && event.key === "F10" ? "ContextMenu" : event.key) {
    case "ContextMenu": {
      const line = document.getElementById(lineId(index)) ?? event.currentTarget;
      openEntryMenu(line.getBoundingClientRect(), entry);
      return true;
    }
    case "Enter":
      if (group) toggleCollapsed(group);
      else void choose(lines, index, entry, PLAIN).then(() => focusWhenShown("history"));
      return true;
    case " ":
      if (group) toggleCollapsed(group);
      else void choose(lines, index, entry, { range: false, toggle: true });
      return true;
    case "ArrowLeft":
      if (!entry.session) setCollapsed(entry.key, true);
      else if (entry.offset !== undefined) moveCursor(lines, -entry.offset - 1, reveal);
      return true;
    case "ArrowRight":
      if (group) setCollapsed(group, false);
      return true;
    default:
      return false;
  }
}
