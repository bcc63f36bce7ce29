import { events, type Hint } from "../bindings";
import { ARRANGEMENT, createHintReader } from "./hints";
import { keys, queries, queryClient } from "./queries";
import { createRefresher } from "./refresher";

const refresh = createRefresher(queryClient, () => {
  const status = queryClient.getQueryData(queries.syncStatus().queryKey);
  const isLongSync = (status?.reading?.total ?? 0) > 20 || status?.indexing;
  return isLongSync ? 600 : 80;
});

let listening: Promise<unknown> = Promise.resolve();

/** From then on, no hint is missed. */
export const whenListening = () => listening;

const listeners = new Set<(hint: Hint) => void>();

/** For what is not a cached read. Returns the function that stops listening. */
export function onHint(listener: (hint: Hint) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Shows our own change without waiting for its hint. */
export function refreshAfterChange() {
  refresh(ARRANGEMENT, { urgent: true });
}

/** Keeps every cached read in step with the library. */
export function followHints() {
  const staleKeys = createHintReader();
  const refreshEverything = () => refresh([keys.everything]);
  listening = events.hints.listen(({ payload }) => {
    refresh(staleKeys(payload));
    for (const listener of listeners) payload.forEach(listener);
  });
  // The first reads do not wait for the listener, and a lost last batch has no successor to reveal it.
  void listening.then(refreshEverything);
  window.addEventListener("focus", refreshEverything);
}
