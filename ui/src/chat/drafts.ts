import { create } from "zustand";
import { showError } from "../actions/toasts";
import { commands, type SessionLink } from "../bindings";
import { chats } from "./runtime";

const SAVE_DELAY_MS = 300;

/** What was typed since the window opened, by target key. Until then a chat's stored draft holds. */
export const useDrafts = create<Record<string, string | undefined>>(() => ({}));

const timers = new Map<string, ReturnType<typeof setTimeout>>();
let writes: Promise<unknown> = Promise.resolve();

/** Sending empties the stored draft, so an earlier save must not land after it. */
function inOrder<T>(write: () => Promise<T>): Promise<T> {
  const done = writes.then(write);
  writes = done.catch(() => {});
  return done;
}

export function draftOf(targetKey: string): string {
  return useDrafts.getState()[targetKey] ?? chats.store.getState()[targetKey]?.draft ?? "";
}

export function setDraft(session: SessionLink, text: string) {
  useDrafts.setState({ [session.targetKey]: text });
  if (timers.has(session.targetKey)) return;
  timers.set(
    session.targetKey,
    setTimeout(() => saveDraft(session), SAVE_DELAY_MS),
  );
}

/** Stores now what is waiting to be stored. */
export function saveDraft({ targetKey, target }: SessionLink) {
  clearTimeout(timers.get(targetKey));
  if (!timers.delete(targetKey)) return;
  const text = draftOf(targetKey);
  inOrder(() => commands.saveDraft({ target, text })).catch(showError);
}

/** Empties the composer at once. A message that is refused goes back into it. */
export async function sendDraft(session: SessionLink) {
  const { targetKey, target } = session;
  const text = draftOf(targetKey);
  saveDraft(session);
  useDrafts.setState({ [targetKey]: "" });
  try {
    await inOrder(() => commands.sendMessage({ target, text }));
  } catch (error) {
    setDraft(session, [text, draftOf(targetKey)].filter(Boolean).join("\n"));
    throw error;
  }
}
