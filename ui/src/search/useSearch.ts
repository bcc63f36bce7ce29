import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { onHint } from "../api/follow";
import { queries } from "../api/queries";
import type { Lifecycle, SearchHit, SearchPage, SearchParams } from "../bindings";
import { searchScope, useControls } from "./controls";
import type { HitEntry } from "./HitLine";

/** A scan waits at this many results, and goes on as the list is scrolled. */
const SCAN_AHEAD = 300;
const ARRANGING = ["session_archived", "session_restored", "session_deleted", "session_moved"];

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

/** A regular expression has no terms, so what it matched stands in. */
function matchOf({ messageId, place }: SearchHit, terms: string[]) {
  return messageId && place ? { messageId, place, terms: terms.length > 0 ? terms : [place.text] } : undefined;
}

/** Keeps one search in flight: keys typed meanwhile are searched together when it answers. */
export function useSearch(view: Lifecycle, query: string) {
  const controls = useControls();
  const wanted = useMemo((): SearchParams => {
    const { filter, ...options } = searchScope(view, controls);
    return { query, order: controls.order, ...filter, ...options };
  }, [view, query, controls]);
  const [params, setParams] = useState(wanted);
  const search = useInfiniteQuery({ ...queries.search(params), placeholderData: keepPreviousData });
  const { data, error, hasNextPage, isFetching, fetchNextPage, refetch } = search;
  const isAnswered = !search.isPending && !search.isPlaceholderData;
  if (isAnswered && params !== wanted) setParams(wanted);
  const entries = useMemo(() => entriesOf(data?.pages ?? []), [data]);

  // A regular expression is answered a short stretch of the library at a time.
  const [stopped, setStopped] = useState<SearchParams>();
  const isUnfinished = isAnswered && !!params.regex && hasNextPage && !error;
  const isStopped = isUnfinished && stopped === params;
  const isScanning = isUnfinished && !isStopped && entries.length < SCAN_AHEAD;
  useEffect(() => {
    if (data && isScanning && !isFetching) void fetchNextPage();
  }, [data, isScanning, isFetching, fetchNextPage]);
  useEffect(
    () => onHint(({ method }) => params.regex && ARRANGING.includes(method) && refetch({ cancelRefetch: false })),
    [params.regex, refetch],
  );

  return {
    search,
    params,
    entries,
    isCurrent: isAnswered && params === wanted,
    isScanning,
    isStopped,
    toggleScan: () => setStopped(isStopped ? undefined : params),
    loadMore: () => hasNextPage && !isFetching && !error && !isStopped && fetchNextPage(),
  };
}
