import { hashKey, type Query, type QueryClient, type QueryKey } from "@tanstack/react-query";

/**
 * Reads stale queries again: at once, then at most once per `pause()` milliseconds. A read in flight may predate
 * the change, so it is left to finish and then repeated. No timer runs while nothing is stale.
 */
export function createRefresher(client: QueryClient, pause: () => number) {
  const stale = new Map<string, QueryKey>();
  const due = new Set<Query>();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function flush() {
    clearTimeout(timer);
    timer = undefined;
    for (const queryKey of stale.values()) {
      for (const query of client.getQueryCache().findAll({ queryKey })) due.add(query);
    }
    stale.clear();
    if (due.size === 0) return;

    const idle = new Set([...due].filter((query) => query.state.fetchStatus === "idle"));
    for (const query of idle) due.delete(query);
    // The filter runs twice, for marking and for fetching, so it must not depend on the query's state.
    void client.invalidateQueries({ predicate: (query) => idle.has(query) });
    timer = setTimeout(flush, pause());
  }

  return (queryKeys: QueryKey[], { urgent = false } = {}) => {
    for (const key of queryKeys) stale.set(hashKey(key), key);
    if (urgent || timer === undefined) flush();
  };
}
