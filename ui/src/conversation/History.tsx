import "./history.css";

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
import { focusOn, landmarks, type Opened } from "../state/navigation";
import { HistoryRow } from "./HistoryRow";
import { type Reading, ReadingContext } from "./reading";
import { toRows } from "./rows";
import { createTranscript } from "./transcript";
import { useScrolling } from "./useScrolling";

/** One visit to a conversation. Each has its own transcript, so a late read cannot land in another. */
export function History({ opened: { link, match }, includeContext }: { opened: Opened; includeContext: boolean }) {
  const [transcript] = useState(() =>
    createTranscript((position) => commands.historyWindow({ target: link.target, includeContext, ...position }), {
      messageId: match?.messageId,
    }),
  );
  const { error, refetch } = useQuery({
    queryKey: [...keys.history(link.targetKey), useId()],
    queryFn: () => transcript.refresh().then(() => null),
    gcTime: 0,
  });
  const loaded = useStore(transcript.store);
  const messages = useLiveMessages(link.targetKey, loaded);
  const rows = useMemo(() => toRows(messages), [messages]);
  const { scroller, list, edges, onScroll, jump, revealMatch } = useScrolling(transcript, rows, match);
  useReplyStart(link.targetKey, () => jump("end"));
  const [folds] = useState(() => new Map<string, boolean>());
  const reading = useMemo<Reading>(
    () => ({ session: link, match, folds, revealMatch }),
    [link, match, folds, revealMatch],
  );

  return (
    <div className="history-frame">
      <section
        ref={scroller}
        id={landmarks.history}
        className="history"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls by keyboard.
        tabIndex={0}
        aria-label={t("history.label")}
        onKeyDown={(event) => {
          if (event.key === "Escape") focusOn("list");
          else if (event.key === "Home") jump("start");
          else if (event.key === "End") jump("end");
          else return;
          event.preventDefault();
        }}
      >
        {loaded.edition === 0 && (error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />)}
        {loaded.edition > 0 && rows.length === 0 && (
          <EmptyState icon={MessageSquareDashed} title={t("history.empty")} />
        )}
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
  );
}
