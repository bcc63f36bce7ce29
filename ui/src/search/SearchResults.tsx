import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ArrowDownWideNarrow, SearchX } from "lucide-react";
import { type Ref, useEffect, useImperativeHandle, useMemo, useRef, useState } from "react";
import { queries } from "../api/queries";
import type { Lifecycle } from "../bindings";
import { Button } from "../components/Button";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { List, type ListHandle } from "../sidebar/List";
import type { Lines } from "../sidebar/lines";
import { focusOn, useNavigation } from "../state/navigation";
import { selectAll } from "../state/selection";
import { clearFilters, hasFilters, useControls } from "./controls";
import { Filters } from "./Filters";
import { type HitEntry, HitLine } from "./HitLine";
import { useSearch } from "./useSearch";

interface SearchResultsProps {
  view: Lifecycle;
  ref: Ref<ListHandle>;
}

export function SearchResults(props: SearchResultsProps) {
  return (
    <>
      <Filters />
      <Results {...props} />
    </>
  );
}

function selectResults() {
  selectAll();
  focusOn("list");
}

function Results({ view, ref }: SearchResultsProps) {
  const query = useNavigation((navigation) => navigation.query);
  const { search, params, entries, isCurrent, isScanning, isStopped, toggleScan, loadMore } = useSearch(view, query);
  const { data, error, refetch, hasNextPage } = search;
  const isFiltered = useControls(hasFilters);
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
  const isUnfinished = isScanning || isStopped;
  const progress = isScanning ? "scanning" : isStopped ? "stopped" : hasNextPage ? "countMore" : "count";
  return (
    <>
      {data.pages[0]?.invalidRegex && <Notice text={t("search.invalidRegex")} />}
      {data.pages[0]?.complete === false && <Incomplete />}
      {entries.length === 0 && !isUnfinished ? (
        <EmptyState icon={SearchX} title={t("search.none")} hint={params.regex ? undefined : t("search.noneHint")}>
          {isFiltered && <Button onClick={clearFilters}>{t("searchFilter.clear")}</Button>}
        </EmptyState>
      ) : (
        <div className="results-top facts muted" aria-busy={!isCurrent || isScanning}>
          <span className="truncate grow" role="status">
            {t(`search.${progress}`, { count: entries.length })}
          </span>
          {isUnfinished && (
            <Button tone="link" data-action="toggleScan" onClick={toggleScan}>
              {t(isStopped ? "search.resume" : "search.stop")}
            </Button>
          )}
          {!params.regex && <OrderButton />}
          {entries.length > 0 && (
            <Button tone="link" tabIndex={-1} onClick={selectResults}>
              {t("action.selectAll")}
            </Button>
          )}
        </div>
      )}
      {entries.length > 0 && (
        <List
          ref={list}
          resetKey={JSON.stringify(params)}
          label={t("search.results")}
          lines={lines}
          lineHeight={90}
          onScroll={(_, last) => last > entries.length - 8 && loadMore()}
        >
          {(index) => {
            const entry = entries[index] as HitEntry;
            return <HitLine key={entry.key} {...{ lines, index, entry }} />;
          }}
        </List>
      )}
      {error && <InlineError error={error} retry={refetch} />}
    </>
  );
}

function OrderButton() {
  const order = useControls((controls) => controls.order);
  const other = order === "date" ? "relevance" : "date";
  return (
    <Button
      tone="link"
      data-action="searchOrder"
      title={t("search.changeOrder")}
      onClick={() => useControls.setState({ order: other })}
    >
      <ArrowDownWideNarrow />
      {t(`search.${order}`)}
    </Button>
  );
}

function Notice({ text }: { text: string }) {
  return (
    <p className="search-notice muted" role="status">
      {text}
    </p>
  );
}

function Incomplete() {
  const { reading, indexing } = useQuery(queries.syncStatus()).data ?? {};
  if (reading) return <Notice text={t("search.partlyRead", { ...reading })} />;
  if (indexing) return <Notice text={t("search.partlyIndexed", { share: indexing.done / indexing.total })} />;
  return <Notice text={t("search.incomplete")} />;
}
