import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { showError } from "../actions/toasts";
import type { Match } from "../state/navigation";
import { findRow, type Row } from "./rows";
import type { Transcript } from "./transcript";

const AT_EDGE = 24;
const LOAD_AHEAD = 1200;

/** What the view holds on to while rows are measured, loaded and appended. The user's own scrolling lets go. */
type Hold = "start" | "end" | "match" | null;

const USER_INPUT = ["wheel", "mousedown", "keydown", "touchstart"];

/** Positions the history, follows its end, and loads more as its edges come near. */
export function useScrolling(transcript: Transcript, rows: Row[], match?: Match) {
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const hold = useRef<Hold>(match ? "match" : "end");
  const found = useRef<Range>(null);
  const latestRows = useRef(rows);
  const isLoading = useRef(false);
  const lastOffset = useRef(0);
  const [edges, setEdges] = useState({ start: true, end: true });

  const settle = useCallback(() => {
    const element = scroller.current;
    if (!element || !list.current) return;
    if (hold.current === "start") element.scrollTop = 0;
    if (hold.current === "end") element.scrollTop = element.scrollHeight;
    if (hold.current !== "match" || !match) return;
    if (found.current?.startContainer.isConnected && !found.current.collapsed) bringIntoView(found.current, element);
    else
      element.scrollTop =
        list.current.getItemOffset(Math.max(0, findRow(latestRows.current, match.messageId, match.place.part))) - 80;
  }, [match]);

  const look = useCallback(() => {
    const element = scroller.current;
    if (!element) return;
    const { older, newer } = transcript.store.getState();
    const above = element.scrollTop;
    const below = element.scrollHeight - element.clientHeight - above;
    const [start, end] = [!older && above < AT_EDGE, !newer && below < AT_EDGE];
    setEdges((before) => (before.start === start && before.end === end ? before : { start, end }));

    const side = newer && below < LOAD_AHEAD ? "newer" : older && above < LOAD_AHEAD ? "older" : null;
    if (!side || isLoading.current) return;
    isLoading.current = true;
    transcript
      .extend(side)
      .catch(showError)
      .finally(() => {
        isLoading.current = false;
      });
  }, [transcript]);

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

  const jump = (to: "start" | "end") => {
    const { older, newer } = transcript.store.getState();
    hold.current = to;
    if (to === "start" ? older : newer)
      transcript.jumpTo({ direction: to === "start" ? "newer" : "older" }).catch(showError);
    else settle();
  };

  const revealMatch = useCallback(
    (range: Range) => {
      found.current = range;
      if (hold.current === "match") settle();
    },
    [settle],
  );

  return { scroller, list, edges, onScroll, jump, revealMatch };
}

/** Scrolls the boxes around `range`, and then the history, until it is a third of the way down each. */
function bringIntoView(range: Range, history: HTMLElement) {
  const box = range.startContainer.parentElement?.closest(".output, pre");
  for (const element of box ? [box, history] : [history]) {
    const [target, frame] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    element.scrollTop += target.top - frame.top - frame.height / 3;
    if (target.right > frame.right) element.scrollLeft += target.left - frame.left - frame.width / 2;
  }
}
