import { createStore } from "zustand";
import type { ChatDelta, ChatState, Hint, PartialReply, Target } from "../bindings";

export interface Chat extends ChatState {
  /** The running reply or else the last one, which stays on screen until the history has it. */
  latest: PartialReply | null;
}

type ChatHint = Extract<Hint, { method: "chat_changed" | "chat_delta" }>;

/** The state of each chat, by target key, kept in step by hints. `readState` mends a gap in them. */
export function createChats(readState: (target: Target) => Promise<ChatState>) {
  const store = createStore<Record<string, Chat | undefined>>(() => ({}));
  /** Hints wait while a chat is read. The answer may be older than they are, so they follow it. */
  const reads = new Map<string, { waiting: ChatHint[]; done: Promise<void> }>();

  function replace(state: ChatState) {
    const before = store.getState()[state.targetKey]?.latest ?? null;
    const { reply } = state;
    const isNewer = reply && (reply.messageId !== before?.messageId || reply.deltas > before.deltas);
    store.setState({ [state.targetKey]: { ...state, latest: isNewer ? reply : before } });
  }

  function append({ targetKey, messageId, index, text, isReasoning }: ChatDelta) {
    const chat = store.getState()[targetKey];
    if (!chat) return;
    const { latest } = chat;
    if (latest?.messageId !== messageId || index > latest.deltas) {
      // If this read fails too, the next hint tries again.
      read(targetKey, () => readState(chat.target)).catch(() => {});
    } else if (index === latest.deltas) {
      const part = isReasoning ? "reasoning" : "text";
      const longer = { ...latest, [part]: latest[part] + text, deltas: index + 1 };
      store.setState({ [targetKey]: { ...chat, latest: longer } });
    }
  }

  function hear(hint: Hint) {
    if (hint.method !== "chat_changed" && hint.method !== "chat_delta") return;
    const reading = reads.get(hint.params.targetKey);
    if (reading) reading.waiting.push(hint);
    else if (hint.method === "chat_changed") replace(hint.params);
    else append(hint.params);
  }

  function read(targetKey: string, request: () => Promise<ChatState>): Promise<void> {
    const again = () => read(targetKey, request);
    const earlier = reads.get(targetKey);
    if (earlier) return earlier.done.then(again, again);
    const waiting: ChatHint[] = [];
    const done = request()
      .then(replace)
      .finally(() => {
        reads.delete(targetKey);
        waiting.forEach(hear);
      });
    reads.set(targetKey, { waiting, done });
    return done;
  }

  return { store, hear, read };
}
