import "./history.css";
import "./reading.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ArrowDownToLine, ArrowUpToLine, MessageSquareDashed } from "lucide-react";
import { useMemo, useState } from "react";
import { Virtualizer } from "virtua";
import { useStore } from "zustand";
import { queries } from "../api/queries";
import type { SessionSummary } from "../bindings";
import { useLiveMessages, useReplyStart } from "../chat/liveReply";
import { IconButton } from "../components/Button";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { FindBar } from "../find/FindBar";
import { focusOn, landmarks } from "../state/navigation";
import { useReader, useReadingPreferences } from "../state/reader";
import { HistoryRow } from "./HistoryRow";
import { guessHeights } from "./heights";
import { Outline } from "./Outline";
import { startingSpot } from "./position";
import { type Reading, ReadingContext } from "./reading";
import { toRows } from "./rows";
import { useViewer } from "./useViewer";
import type { Visit } from "./visit";

// The cache outlives the view. A function made inside it would keep all its messages alive.
const projectOf = (summary: SessionSummary) => summary.project;

export function History({ visit, conversationOnly }: { visit: Visit; conversationOnly: boolean }) {
  const { opened, transcript } = visit;
  const { link } = opened;
  const [start] = useState(() => startingSpot(opened));
  const { error, refetch } = useQuery(visit.refresh);
  const loaded = useStore(transcript.store);
  const messages = useLiveMessages(link.targetKey, loaded);
  const rows = useMemo(() => toRows(messages, conversationOnly), [messages, conversationOnly]);
  // The virtualizer reads them only as it mounts.
  const heights = useMemo(() => guessHeights(rows), [loaded.edition, rows.length > 0]);
  const { data: project } = useQuery({ ...queries.summary(link), select: projectOf });
  const viewer = useViewer(opened, transcript, rows, start);
  const { scroller, list, edges, onScroll, settle, jump, match, revealMatch, top } = viewer;
  const isFinding = useReader((reader) => reader.findRequests > 0);
  const showOutline = useReadingPreferences((preferences) => preferences.showOutline);
  useReplyStart(link.targetKey, () => jump("end"));
  const [folds] = useState(() => new Map<string, boolean>());
  const reading = useMemo<Reading>(
    () => ({ session: link, project, match, folds, revealMatch }),
    [link, project, match, folds, revealMatch],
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
                cache={heights}
                bufferSize={400}
                onScroll={onScroll}
                onResize={settle}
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
