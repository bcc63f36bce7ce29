import { queryOptions } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { keys, queries, queryClient } from "../api/queries";
import { commands } from "../bindings";
import { focusOn, landmarks, type Opened, useNavigation } from "../state/navigation";
import { usePreferences } from "../state/preferences";
import { parseReplies } from "../text/parse";
import { delay } from "../timing";
import { startingSpot } from "./position";
import { createTranscript, type Position } from "./transcript";

/** How long the last conversation may stay on screen while the next is read. */
const LINGER_MS = 80;

let visits = 0;

/** Each visit has its own transcript, so a late read cannot land in another. */
function createVisit(opened: Opened, includeContext: boolean) {
  const { target, targetKey } = opened.link;
  const read = async (position: Position) => {
    const page = await commands.historyWindow({ target, includeContext, ...position });
    await parseReplies(page.messages);
    return page;
  };
  const transcript = createTranscript(read, { messageId: startingSpot(opened)?.messageId });
  const id = ++visits;
  const refresh = queryOptions({
    queryKey: [...keys.history(targetKey), id],
    queryFn: () => transcript.refresh().then(() => null),
    gcTime: 1000,
    retryOnMount: false,
  });
  return { id, opened, transcript, refresh };
}

export type Visit = ReturnType<typeof createVisit>;

/**
 * The visit to show: `null` if nothing is open. A new one is read first, so that it replaces the last in a single
 * paint with no empty pane between them.
 */
export function useVisit(): Visit | null | undefined {
  const opened = useNavigation((navigation) => navigation.opened);
  const includeContext = usePreferences((preferences) => preferences.showContext);
  const wanted = useMemo(() => opened && createVisit(opened, includeContext), [opened, includeContext]);
  const [shown, setShown] = useState<Visit>();

  useEffect(() => {
    if (!wanted) return setShown(undefined);
    const waiting = new AbortController();
    const show = () => {
      if (waiting.signal.aborted) return;
      waiting.abort();
      const hadFocus = document.activeElement?.id === landmarks.history;
      flushSync(() => setShown(wanted));
      if (hadFocus) focusOn("history");
    };
    // No input may reach the conversation that is leaving.
    for (const type of ["keydown", "pointerdown"])
      addEventListener(type, show, { capture: true, signal: waiting.signal });
    const reads = [
      queryClient.prefetchQuery(wanted.refresh),
      queryClient.prefetchQuery(queries.summary(wanted.opened.link)),
    ];
    void Promise.race([Promise.all(reads), delay(LINGER_MS)]).then(show);
    return () => waiting.abort();
  }, [wanted]);

  return wanted ? shown : null;
}
