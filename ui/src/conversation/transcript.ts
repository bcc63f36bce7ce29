import { replaceEqualDeep } from "@tanstack/react-query";
import { createStore } from "zustand";
import { errorCode } from "../api/errors";
import type { HistoryWindow, HistoryWindowParams, MessageView } from "../bindings";

export type Position = Pick<HistoryWindowParams, "messageId" | "cursor" | "direction" | "limit">;

export type Side = "older" | "newer";

interface Loaded {
  messages: MessageView[];
  older: string | null;
  newer: string | null;
  /** The last change added or dropped messages in front, so the view has to stay anchored at its end. */
  grewAtStart: boolean;
  /** Counts reads from scratch, after which the view has to find its position again. */
  edition: number;
}

const PAGE = 60;
const MAX_PAGE = 100;
/** How many messages stay loaded on each side of those near the view. Twice as many have to gather first. */
const SPARE = 90;
/** Stands for a cursor where messages were dropped: the next read starts from the last one kept. */
const FROM_EDGE = "edge";

/** The consecutive messages of one conversation that are loaded. Reads run one at a time, in order. */
export function createTranscript(read: (position: Position) => Promise<HistoryWindow>, start: Position) {
  const store = createStore<Loaded>(() => ({ messages: [], older: null, newer: null, grewAtStart: false, edition: 0 }));
  let queue: Promise<unknown> = Promise.resolve();

  async function load(position: Position) {
    const { messages, older, newer } = await read({ limit: 40, ...position });
    store.setState(({ edition }) => ({ messages, older, newer, grewAtStart: false, edition: edition + 1 }));
  }

  /** Reads the loaded messages again from `first` on, with a page of those that follow them now. */
  async function reread(first: number) {
    const { messages, older } = store.getState();
    const head = await read({ messageId: messages[first]?.id, direction: "newer", limit: MAX_PAGE });
    const fresh = [...messages.slice(0, first), ...head.messages];
    let { newer } = head;
    while (newer && fresh.length < messages.length) {
      const next = await read({ cursor: newer, limit: MAX_PAGE });
      fresh.push(...next.messages);
      newer = next.newer;
    }
    store.setState({
      messages: keepUnchanged(messages, fresh),
      older: first === 0 ? head.older : older,
      newer,
      grewAtStart: false,
    });
  }

  /** An append changes the last turn, whose prompt holds its status. A rewind may reach back any distance. */
  async function catchUp() {
    const before = store.getState().messages;
    if (before.length === 0) return load(start);
    const lastPrompt = before.findLastIndex((message) => message.turn);
    const first = Math.max(0, lastPrompt, before.length - PAGE / 2);
    await reread(first);
    if (store.getState().messages[first]?.retracted !== before[first]?.retracted) return reread(0);
    if (lastPrompt < 0 || lastPrompt === first) return;
    const [prompt] = (await read({ messageId: before[lastPrompt]?.id, direction: "newer", limit: 1 })).messages;
    if (prompt) store.setState(({ messages }) => ({ messages: messages.with(lastPrompt, prompt) }));
  }

  const edgeId = (side: Side) => store.getState().messages.at(side === "older" ? 0 : -1)?.id;

  async function readBeyond(side: Side, cursor: string): Promise<HistoryWindow> {
    if (cursor !== FROM_EDGE) return read({ cursor, limit: PAGE });
    const messageId = edgeId(side);
    const page = await read({ messageId, direction: side, limit: PAGE });
    return { ...page, messages: page.messages.filter(({ id }) => id !== messageId) };
  }

  /** Drops one side at a time, since the view can only stay anchored at the other. */
  async function trim(firstNear?: string, lastNear?: string) {
    const { messages } = store.getState();
    const [first = -1, last = -1] = [firstNear, lastNear].map((near) => messages.findIndex(({ id }) => id === near));
    if (first > 2 * SPARE)
      store.setState({ messages: messages.slice(first - SPARE), older: FROM_EDGE, grewAtStart: true });
    else if (last >= 0 && messages.length - last > 2 * SPARE)
      store.setState({ messages: messages.slice(0, last + SPARE), newer: FROM_EDGE, grewAtStart: false });
  }

  /** The id of the nearest prompt on one side of a message, loaded or not. */
  async function seekPrompt(from: string, side: Side, includesOwn: boolean): Promise<string | undefined> {
    const inOrder = (messages: MessageView[]) => (side === "older" ? messages.toReversed() : messages);
    const isWanted = ({ id, kind }: MessageView) => kind === "prompt" && (includesOwn || id !== from);
    const loaded = inOrder(store.getState().messages);
    let prompt = loaded.slice(loaded.findIndex(({ id }) => id === from)).find(isWanted);
    for (let cursor = store.getState()[side]; cursor && !prompt;) {
      const page = await readBeyond(side, cursor);
      prompt = inOrder(page.messages).find(isWanted);
      cursor = page[side];
    }
    return prompt?.id;
  }

  async function extend(side: Side, cursor: string | null) {
    if (!cursor || store.getState()[side] !== cursor) return;
    const page = await readBeyond(side, cursor);
    const { messages } = store.getState();
    if (side === "older")
      store.setState({ messages: [...page.messages, ...messages], older: page.older, grewAtStart: true });
    else store.setState({ messages: [...messages, ...page.messages], newer: page.newer, grewAtStart: false });
  }

  /** After a rebuild, cursors are stale and the message that we read from may be gone. */
  async function recover(error: unknown, near?: string) {
    if (!["stale_cursor", "target_not_found", "invalid_input"].includes(errorCode(error))) throw error;
    await load({ messageId: near }).catch(() => load({}));
  }

  function enqueue(work: () => Promise<void>, edge: 0 | -1): Promise<void> {
    const done = queue.then(work).catch((error) => recover(error, store.getState().messages.at(edge)?.id));
    queue = done.catch(() => {});
    return done;
  }

  return {
    store,
    /** The first read, and each one after the conversation changed. */
    refresh: () => enqueue(catchUp, -1),
    jumpTo: (position: Position) => enqueue(() => load(position), -1),
    seekPrompt,
    /** Keeps memory flat, by dropping messages that are far from these two. */
    trim: (firstNear?: string, lastNear?: string) => enqueue(() => trim(firstNear, lastNear), -1),
    extend(side: Side) {
      const cursor = store.getState()[side];
      return enqueue(() => extend(side, cursor), side === "older" ? 0 : -1);
    },
  };
}

/** Keeps the identity of messages that did not change, so that their rows do not render again. */
function keepUnchanged(before: MessageView[], after: MessageView[]): MessageView[] {
  return after.map((message, index) => replaceEqualDeep(before[index], message));
}

export type Transcript = ReturnType<typeof createTranscript>;
