import "./history.css";
import "./reading.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ArrowDownToLine, ArrowUpToLine, MessageSquareDashed } from "lucide-react";
import { useId, useMemo, useState } from "react";
import { Virtualizer } from "virtua";
import { useStore } from "zustand";
import { keys } from "../api/queries";
import { commands } from "../bindings";
import { useLiveMessages, useReplyStart } from "../chat/liveReply";
import { IconButton } from "../components/Button";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { FindBar } from "../find/FindBar";
import { focusOn, landmarks, type Opened } from "../state/navigation";
import { useReader, useReadingPreferences } from "../state/reader";
import { HistoryRow } from "./HistoryRow";
import { Outline } from "./Outline";
import { startingSpot } from "./position";
import { type Reading, ReadingContext } from "./reading";
import { toRows } from "./rows";
import { createTranscript } from "./transcript";
import { useViewer } from "./useViewer";

interface HistoryProps {
  opened: Opened;
  includeContext: boolean;
  conversationOnly: boolean;
}

/** One visit to a conversation. Each has its own transcript, so a late read cannot land in another. */
export function History({ opened, includeContext, conversationOnly }: HistoryProps) {
  const { link } = opened;
  const [start] = useState(() => startingSpot(opened));
  const [transcript] = useState(() =>
    createTranscript((position) => commands.historyWindow({ target: link.target, includeContext, ...position }), {
      messageId: start?.messageId,
    }),
  );
  const { error, refetch } = useQuery({
    queryKey: [...keys.history(link.targetKey), useId()],
    queryFn: () => transcript.refresh().then(() => null),
    gcTime: 0,
  });
  const loaded = useStore(transcript.store);
  const messages = useLiveMessages(link.targetKey, loaded);
  const rows = useMemo(() => toRows(messages, conversationOnly), [messages, conversationOnly]);
  const viewer = useViewer(opened, transcript, rows, start);
  const { scroller, list, edges, onScroll, jump, match, revealMatch, top } = viewer;
  const isFinding = useReader((reader) => reader.findRequests > 0);
  const showOutline = useReadingPreferences((preferences) => preferences.showOutline);
  useReplyStart(link.targetKey, () => jump("end"));
  const [folds] = useState(() => new Map<string, boolean>());
  const reading = useMemo<Reading>(
    () => ({ session: link, match, folds, revealMatch }),
    [link, match, folds, revealMatch],
  );

  return (
    <div className="reader">
      <div className="history-frame">
        {isFinding && loaded.edition > 0 && (
          <FindBar session={link} onMatch={viewer.showMatch} {...{ conversationOnly, scroller, top }} />
        )}
        <section
          ref={scroller}
          id={landmarks.history}
          className="history"
          // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls by keyboard.
          tabIndex={0}
          aria-label={t("history.label")}
          onKeyDown={(event) => {
            if (event.key === "Escape" && isFinding) useReader.setState({ findRequests: 0 });
            else if (event.key === "Escape") focusOn("list");
            else if (event.key === "Home") jump("start");
            else if (event.key === "End") jump("end");
            else return;
            event.preventDefault();
          }}
        >
          {loaded.edition === 0 && (error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />)}
          {loaded.edition > 0 &&
            rows.length === 0 &&
            (loaded.older || loaded.newer ? (
              <LoadingState />
            ) : (
              <EmptyState
                icon={MessageSquareDashed}
                title={t(messages.length > 0 && conversationOnly ? "reading.nothingSaid" : "history.empty")}
              />
            ))}
          {rows.length > 0 && (
            <ReadingContext value={reading}>
              <Virtualizer
                key={loaded.edition}
                ref={list}
                data={rows}
                shift={loaded.grewAtStart}
                // An estimate taken from one long reply would scroll a new row far past the end, for a frame.
                itemSize={60}
                bufferSize={400}
                onScroll={onScroll}
              >
                {(row) => <HistoryRow key={row.key} row={row} />}
              </Virtualizer>
            </ReadingContext>
          )}
        </section>
        {loaded.edition > 0 && error && <InlineError error={error} retry={refetch} />}
        {!(edges.start && edges.end) && (
          <div className="jumps">
            <IconButton
              icon={ArrowUpToLine}
              label={t("history.toStart")}
              disabled={edges.start}
              onClick={() => jump("start")}
            />
            <IconButton
              icon={ArrowDownToLine}
              label={t("history.toEnd")}
              disabled={edges.end}
              onClick={() => jump("end")}
            />
          </div>
        )}
      </div>
      {showOutline && <Outline session={link} onChoose={viewer.showPrompt} />}
    </div>
  );
}
