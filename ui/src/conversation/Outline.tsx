import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { type KeyboardEvent, useEffect, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { queries } from "../api/queries";
import type { SessionLink } from "../bindings";
import { InlineError, LoadingState } from "../components/EmptyState";
import { formatDate, formatNumber } from "../i18n/format";
import { focusOn } from "../state/navigation";
import { useReader } from "../state/reader";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
const optionId = (index: number) => `outline-${index}`;

/** Every prompt of a conversation, loaded or not, with the one that is being read marked. */
export function Outline({ session, onChoose }: { session: SessionLink; onChoose: (messageId: string) => void }) {
  const { data, error, refetch, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery(queries.turns(session));
  const turns = useMemo(() => data?.pages.flatMap((page) => page.turns) ?? [], [data]);
  useEffect(() => {
    if (data && hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [data, hasNextPage, isFetching, error, fetchNextPage]);

  const messageId = useReader((reader) => reader.turnMessageId);
  const isPrompt = turns.some(({ turnId }) => turnId === messageId);
  const location = useQuery(queries.location(session, isPrompt ? undefined : messageId)).data;
  const current = turns.findIndex(({ turnId }) => turnId === (isPrompt ? messageId : location?.turnId));
  const list = useRef<VirtualizerHandle>(null);
  useEffect(() => {
    if (current >= 0) list.current?.scrollToIndex(current, { align: "nearest" });
  }, [current]);

  const choose = (index: number) => {
    const turn = turns[Math.max(0, Math.min(turns.length - 1, index))];
    if (!turn) return;
    useReader.setState({ turnMessageId: turn.turnId });
    onChoose(turn.turnId);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = event.altKey || event.ctrlKey || event.metaKey ? undefined : STEPS[event.key];
    if (step) choose(current + step);
    else if (event.key === "Enter" || event.key === "Escape") focusOn("history");
    else return;
    event.preventDefault();
  };

  return (
    <div className="outline">
      <h2 className="muted">{t("reading.outline")}</h2>
      {error && <InlineError error={error} retry={refetch} />}
      {!data && !error && <LoadingState />}
      {data && turns.length === 0 && <p className="muted">{t("reading.noPrompts")}</p>}
      {turns.length > 0 && (
        <div
          role="listbox"
          tabIndex={0}
          aria-label={t("reading.outline")}
          aria-activedescendant={current >= 0 ? optionId(current) : undefined}
          onKeyDown={onKeyDown}
        >
          <Virtualizer ref={list} data={turns} itemSize={28} keepMounted={current >= 0 ? [current] : undefined}>
            {({ turnId, preview, at }, index) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: The list has the keyboard.
              <div
                key={turnId}
                id={optionId(index)}
                role="option"
                aria-selected={index === current}
                title={at === null ? preview : `${formatDate(at)}\n${preview}`}
                onClick={() => choose(index)}
              >
                <span className="muted">{formatNumber(index + 1)}</span>
                <span className="truncate">{preview || t("part.image")}</span>
              </div>
            )}
          </Virtualizer>
        </div>
      )}
    </div>
  );
}
