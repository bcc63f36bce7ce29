import { useDeferredValue, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { MessageView, PartialReply, PartView } from "../bindings";
import { chats, useChat } from "./runtime";

function partsOf({ reasoning, text }: PartialReply): PartView[] {
  const parts = [
    { kind: "reasoning", text: reasoning },
    { kind: "text", text },
  ] as const;
  return parts.filter((part) => part.text).map((part) => ({ ...part, bytes: new Blob([part.text]).size }));
}

/** The history gives only the start of a long text, which would cut short a reply that is being read. */
function keptWhole(stored: MessageView, streamed: PartView[], isArriving: boolean): MessageView {
  const whole = (part: PartView, at: number) =>
    part.content && streamed[at] && (isArriving || part.bytes === streamed[at].bytes) ? streamed[at] : part;
  return { ...stored, parts: stored.parts.map(whole) };
}

/**
 * The messages, followed by the reply that is streaming. It has the id and the parts that it will have in the
 * history, so the same rows show it before and after.
 */
export function useLiveMessages(targetKey: string, { messages, newer }: { messages: MessageView[]; newer: unknown }) {
  const latest = useChat(targetKey, (chat) => chat?.latest);
  // A read of the history can overtake the last pieces of a reply.
  const arrivingId = useChat(targetKey, (chat) => chat?.reply?.messageId);
  const isStored = (reply: PartialReply) => messages.some((message) => message.id === reply.messageId);
  // Typing comes before rendering the reply, but the reply must not lag behind its stored copy.
  const deferred = useDeferredValue(latest);
  const reply = latest && isStored(latest) ? latest : deferred;
  const awaitsReply = !newer && messages.findLast((message) => !message.retracted)?.turn?.status === "open";
  const isAppended = reply && awaitsReply && !isStored(reply);
  const [streamed] = useState(() => new Map<string, PartView[]>());

  return useMemo((): MessageView[] => {
    if (!reply) return messages;
    const parts = partsOf(reply);
    streamed.set(reply.messageId, parts);
    const shown = messages.map((message) => {
      const known = message.parts.some((part) => part.content) && streamed.get(message.id);
      return known ? keptWhole(message, known, message.id === arrivingId) : message;
    });
    if (isAppended) shown.push({ id: reply.messageId, role: "assistant", kind: "reply", retracted: false, parts });
    return shown;
  }, [messages, reply, isAppended, streamed, arrivingId]);
}

export function useReplyStart(targetKey: string, react: () => void) {
  const onStart = useEffectEvent(react);
  useEffect(
    () =>
      chats.store.subscribe((now, before) => {
        if (before[targetKey]?.status === "ready" && now[targetKey]?.status === "replying") onStart();
      }),
    [targetKey],
  );
}
