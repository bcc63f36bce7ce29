import type { QueryKey } from "@tanstack/react-query";
import type { Hint } from "../bindings";
import { keys } from "./queries";

type Params = { [H in Hint as H["method"]]: H["params"] };

/** A summary shows its parent's title, so a change to one session can show in another's. */
export const ARRANGEMENT: QueryKey[] = [keys.lists, keys.summaries, keys.search];

/** What each hint makes stale. No hint's content is trusted, so a repeated or late one only costs a read. */
const STALE: { [Method in keyof Params]: (params: Params[Method]) => QueryKey[] } = {
  session_metadata_changed: () => ARRANGEMENT,
  session_archived: () => ARRANGEMENT,
  session_restored: () => ARRANGEMENT,
  session_moved: () => ARRANGEMENT,
  session_deleted: () => ARRANGEMENT,
  session_history_changed: ({ targetKey }) => [keys.history(targetKey), ...ARRANGEMENT],
  project_tree_changed: () => [keys.problems, keys.sync, ...ARRANGEMENT],
  library_damaged: () => [keys.sync],
  sync_progress: () => [keys.sync, keys.problems, keys.search],
  operation_progress: () => [],
  open_requested: () => [],
  chat_changed: () => [],
  chat_delta: () => [],
};

function staleBy<Method extends keyof Params>(hint: { method: Method; params: Params[Method] }): QueryKey[] {
  return STALE[hint.method](hint.params);
}

/** Turns batches of hints into stale keys: all of them, when a batch was missed or came out of order. */
export function createHintReader(): (hints: Hint[]) => QueryKey[] {
  let sequence: string | undefined;
  return (hints) =>
    hints.flatMap((hint) => {
      if (hint.method !== "project_tree_changed") return staleBy(hint);
      const follows = sequence === hint.params.previous || sequence === hint.params.sequence;
      sequence = hint.params.sequence;
      return follows ? staleBy(hint) : [keys.everything];
    });
}
