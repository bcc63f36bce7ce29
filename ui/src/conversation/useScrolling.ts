import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { showError } from "../actions/toasts";
import type { Spot } from "./position";
import { findRow, type Row } from "./rows";
import type { Transcript } from "./transcript";

const AT_EDGE = 24;
const LOAD_AHEAD = 1200;

/** What the view holds on to while rows are measured, loaded and appended. The user's own scrolling lets go. */
type Hold = "start" | "end" | Spot | null;

const USER_INPUT = ["wheel", "mousedown", "keydown", "touchstart"];

/**
 * Positions the history, follows its end, loads more as its edges come near and drops what is far away. `onMove` is
 * told where the top of the view is, and whether the view follows the end.
 */
export function useScrolling(
  transcript: Transcript,
  rows: Row[],
  start: Spot | undefined,
  onMove: (top: Spot, isAtEnd: boolean) => void,
) {
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const hold = useRef<Hold>(start ?? "end");
  const found = useRef<Range>(null);
  const latestRows = useRef(rows);
  const isLoading = useRef(false);
  const jumps = useRef(0);
  const lastOffset = useRef(0);
  const [edges, setEdges] = useState({ start: true, end: true });

  const settle = useCallback(() => {
    const [element, held] = [scroller.current, hold.current];
    if (!element || !list.current || !held) return;
    if (typeof held === "string") {
      element.scrollTop = held === "start" ? 0 : element.scrollHeight;
    } else if (held.isMatch && found.current?.startContainer.isConnected && !found.current.collapsed) {
      bringIntoView(found.current, element);
    } else {
      const index = findRow(latestRows.current, transcript.store.getState().messages, held.messageId, held.part);
      if (index >= 0) element.scrollTop = list.current.getItemOffset(index) + held.offset;
      // The message is no longer in the conversation.
      else if (jumps.current === 0) element.scrollTop = element.scrollHeight;
    }
  }, [transcript]);

  /** The first row at or below `offset` that every mode of reading can find again. */
  const spotAt = useCallback((offset: number): Spot | undefined => {
    if (!list.current) return undefined;
    const first = list.current.findItemIndex(Math.max(0, offset) + 1);
    const index = latestRows.current.findIndex((row, at) => at >= first && row.message.kind !== "context");
    const row = latestRows.current[index];
    const part = row?.pieces[0]?.index ?? 0;
    return row && { messageId: row.message.id, part, offset: Math.round(offset - list.current.getItemOffset(index)) };
  }, []);

  const look = useCallback(() => {
    const element = scroller.current;
    if (!element || jumps.current > 0) return;
    const { older, newer } = transcript.store.getState();
    const above = element.scrollTop;
    const below = element.scrollHeight - element.clientHeight - above;
    const [start, end] = [!older && above < AT_EDGE, !newer && below < AT_EDGE];
    setEdges((before) => (before.start === start && before.end === end ? before : { start, end }));
    const top = spotAt(above);
    const chosen = typeof hold.current === "object" && !hold.current?.isMatch ? hold.current : null;
    if (top) onMove(chosen ?? top, end && !chosen);

    if (isLoading.current) return;
    const side = newer && below < LOAD_AHEAD ? "newer" : older && above < LOAD_AHEAD ? "older" : null;
    const near = (distance: number) => spotAt(above + distance)?.messageId;
    isLoading.current = true;
    (side
      ? transcript.extend(side)
      : transcript.trim(near(-2 * LOAD_AHEAD), near(element.clientHeight + 2 * LOAD_AHEAD))
    )
      .catch(showError)
      .finally(() => {
        isLoading.current = false;
      });
  }, [transcript, spotAt, onMove]);

  const onScroll = (offset: number) => {
    const element = scroller.current;
    if (!element) return;
    const isAtEnd = element.scrollHeight - element.clientHeight - offset < AT_EDGE;
    if (!hold.current && isAtEnd && offset > lastOffset.current && !transcript.store.getState().newer)
      hold.current = "end";
    lastOffset.current = offset;
    look();
  };

  useLayoutEffect(() => {
    latestRows.current = rows;
    const element = scroller.current;
    const content = element?.lastElementChild;
    if (!element || !content) return;
    settle();
    const observer = new ResizeObserver(() => {
      settle();
      look();
    });
    observer.observe(element);
    observer.observe(content);
    return () => observer.disconnect();
  }, [rows, settle, look]);

  // Input that leaves the view at its end, such as a click or a wheel turned down, must not stop it following.
  const wasAtEnd = useRef(false);
  useLayoutEffect(() => {
    wasAtEnd.current = edges.end;
  }, [edges]);
  useEffect(
    () =>
      transcript.store.subscribe(() => {
        if (!hold.current && wasAtEnd.current) hold.current = "end";
      }),
    [transcript],
  );
  useEffect(() => {
    const listening = new AbortController();
    const letGo = () => {
      hold.current = null;
    };
    for (const name of USER_INPUT)
      scroller.current?.addEventListener(name, letGo, { passive: true, signal: listening.signal });
    return () => listening.abort();
  }, []);

  const jump = useCallback(
    async (to: NonNullable<Hold>) => {
      const { messages, older, newer } = transcript.store.getState();
      hold.current = to;
      found.current = null;
      const [isLoaded, position] =
        typeof to === "object"
          ? [messages.some(({ id }) => id === to.messageId), { messageId: to.messageId }]
          : [!(to === "start" ? older : newer), { direction: to === "start" ? "newer" : "older" } as const];
      // A jump that is under way will replace what is loaded now.
      if (!isLoaded || jumps.current > 0) {
        jumps.current++;
        await transcript.jumpTo(position).catch(showError);
        jumps.current--;
      }
      settle();
      look();
    },
    [transcript, settle, look],
  );

  const revealMatch = useCallback(
    (range: Range) => {
      found.current = range;
      if (typeof hold.current === "object") settle();
    },
    [settle],
  );

  return { scroller, list, edges, onScroll, settle, jump, revealMatch };
}

/** Scrolls the boxes around `range`, and then the history, until it is a third of the way down each. */
function bringIntoView(range: Range, history: HTMLElement) {
  const box = range.startContainer.parentElement?.closest(".output, .table-frame, pre");
  for (const element of box ? [box, history] : [history]) {
    const [target, frame] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    element.scrollTop += target.top - frame.top - frame.height / 3;
    if (target.right > frame.right || target.left < frame.left)
      element.scrollLeft += target.left - frame.left - frame.width / 2;
  }
}
