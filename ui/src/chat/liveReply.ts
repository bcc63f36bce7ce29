import { useDeferredValue, useEffect, useEffectEvent, useMemo } from "react";
import type { MessageView, PartialReply, PartView } from "../bindings";
import { chats, useChat } from "./runtime";

function partsOf({ reasoning, text }: PartialReply): PartView[] {
  const parts = [
    { kind: "reasoning", text: reasoning },
    { kind: "text", text },
  ] as const;
  return parts.filter((part) => part.text).map((part) => ({ ...part, bytes: new Blob([part.text]).size }));
}

/**
 * The messages with the streamed reply among them. It has the id and the parts that it will have in the history,
 * so the same rows show it before and after.
 */
export function withReply(messages: MessageView[], reply: PartialReply, isAtEnd: boolean): MessageView[] {
  const parts = partsOf(reply);
  const index = messages.findLastIndex((message) => message.id === reply.messageId);
  const stored = messages[index];
  if (stored) {
    // The history gives only the start of a long text, which would cut short what is being read.
    const whole = (part: PartView, at: number) => (part.content && part.bytes === parts[at]?.bytes ? parts[at] : part);
    return messages.with(index, { ...stored, parts: stored.parts.map(whole) });
  }
  const awaitsReply = isAtEnd && messages.findLast((message) => !message.retracted)?.turn?.status === "open";
  if (!awaitsReply) return messages;
  return [...messages, { id: reply.messageId, role: "assistant", kind: "reply", retracted: false, parts }];
}

export function useLiveMessages(targetKey: string, { messages, newer }: { messages: MessageView[]; newer: unknown }) {
  const latest = useChat(targetKey, (chat) => chat?.latest);
  // Typing comes before rendering the reply, but the reply must not lag behind its stored copy.
  const deferred = useDeferredValue(latest);
  const reply = latest && messages.some((message) => message.id === latest.messageId) ? latest : deferred;
  return useMemo(() => (reply ? withReply(messages, reply, !newer) : messages), [messages, reply, newer]);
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
