import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useStore } from "zustand";
import { MODELS } from "../ai/models";
import { commands, type SessionSummary } from "../bindings";
import { type Chat, createChats } from "./chats";

export const chats = createChats((target) => commands.chatState({ target }));

export function useChat<T>(targetKey: string, pick: (chat?: Chat) => T): T {
  return useStore(chats.store, (all) => pick(all[targetKey]));
}

export function takesMessages(summary?: SessionSummary): summary is SessionSummary {
  return !!summary?.canChat && summary.lifecycle === "active";
}

/** Opens the session's chat, and reads it again whenever its model may have changed. */
export function useOpenChat({ targetKey, target, workspaceId }: SessionSummary) {
  const { error, refetch } = useQuery({
    queryKey: [...MODELS, "chat", targetKey, workspaceId],
    queryFn: () => chats.read(targetKey, () => commands.openChat({ target })).then(() => null),
    gcTime: 0,
  });
  // Archiving closes a chat, and a quick undo can leave the summary looking as if nothing had happened.
  const isClosed = useChat(targetKey, (chat) => chat?.status === "closed");
  useEffect(() => {
    if (isClosed) void refetch({ cancelRefetch: false });
  }, [isClosed, refetch]);
  return { error, refetch };
}
