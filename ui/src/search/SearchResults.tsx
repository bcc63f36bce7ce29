import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { SearchX } from "lucide-react";
import { type Ref, useEffect, useImperativeHandle, useMemo, useRef, useState } from "react";
import { queries } from "../api/queries";
import type { Lifecycle, SearchHit, SearchPage } from "../bindings";
import { Button } from "../components/Button";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { List, type ListHandle } from "../sidebar/List";
import type { Lines } from "../sidebar/lines";
import { focusOn, searchFilter } from "../state/navigation";
import { selectAll } from "../state/selection";
import { type HitEntry, HitLine } from "./HitLine";

/** A session can be on two pages if the index changed between them. */
function entriesOf(pages: SearchPage[]): HitEntry[] {
  const entries = new Map<string, HitEntry>();
  for (const { hits, terms } of pages) {
    for (const hit of hits.filter((it) => !entries.has(it.targetKey))) {
      entries.set(hit.targetKey, { key: hit.targetKey, session: hit, match: matchOf(hit, terms) });
    }
  }
  return [...entries.values()];
}

function matchOf({ messageId, place }: SearchHit, terms: string[]) {
  return messageId && place ? { messageId, place, terms } : undefined;
}

/** Keeps one search in flight: keys typed meanwhile are searched together when it answers. */
function useSearch(view: Lifecycle, typed: string) {
  const [query, setQuery] = useState(typed);
  const search = useInfiniteQuery({ ...queries.search(query, searchFilter(view)), placeholderData: keepPreviousData });
  const isAnswered = !search.isPending && !search.isPlaceholderData;
  if (isAnswered && query !== typed) setQuery(typed);
  return { search, query, isCurrent: isAnswered && query === typed };
}

export function SearchResults({ view, query: typed, ref }: { view: Lifecycle; query: string; ref: Ref<ListHandle> }) {
  const { search, query, isCurrent } = useSearch(view, typed);
  const { data, error, refetch, hasNextPage, isFetching, fetchNextPage } = search;
  const entries = useMemo(() => entriesOf(data?.pages ?? []), [data]);
  const lines = useMemo<Lines>(
    () => ({ length: entries.length, load: async (first, last) => entries.slice(first, last + 1) }),
    [entries],
  );

  // Enter may be pressed before the results of the last key are in.
  const list = useRef<ListHandle>(null);
  const [isEntering, setEntering] = useState(false);
  useImperativeHandle(ref, () => ({ enter: () => setEntering(true), reveal: (index) => list.current?.reveal(index) }));
  useEffect(() => {
    if (!isEntering || !isCurrent) return;
    setEntering(false);
    list.current?.enter();
  }, [isEntering, isCurrent]);

  if (!data) return error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />;
  const incomplete = data.pages[0]?.complete === false ? t("search.incomplete") : undefined;
  if (entries.length === 0)
    return <EmptyState icon={SearchX} title={t("search.none")} hint={incomplete ?? t("search.noneHint")} />;
  const selectResults = () => {
    selectAll();
    focusOn("list");
  };
  return (
    <>
      <div className="results-top facts muted" aria-busy={!isCurrent}>
        <span className="truncate grow" role="status">
          {incomplete ?? t(hasNextPage ? "search.countMore" : "search.count", { count: entries.length })}
        </span>
        <Button tone="link" tabIndex={-1} onClick={selectResults}>
          {t("action.selectAll")}
        </Button>
      </div>
      <List
        ref={list}
        resetKey={query}
        label={t("search.results")}
        lines={lines}
        lineHeight={90}
        onScroll={(_, last) => last > entries.length - 8 && hasNextPage && !isFetching && !error && fetchNextPage()}
      >
        {(index) => {
          const entry = entries[index] as HitEntry;
          return <HitLine key={entry.key} {...{ lines, index, entry }} />;
        }}
      </List>
      {error && <InlineError error={error} retry={refetch} />}
    </>
  );
}
