import { create } from "zustand";
import { persist } from "zustand/middleware";
import { onHint } from "../api/follow";
import { commands, type SessionLink } from "../bindings";
import { focusOn, openSession, useNavigation } from "../state/navigation";
import { chats } from "./runtime";

interface Tabs {
  /** Without their titles, which must not outlive a conversation outside the library. */
  kept: SessionLink[];
  /** The kept tab that is open. */
  active?: string;
  /** The tabs in which a reply ended out of sight. */
  unread: string[];
  /** The conversation whose composer takes the focus once it is there. */
  typeIn?: string;
}

export const useTabs = create<Tabs>()(
  persist((): Tabs => ({ kept: [], unread: [] }), {
    name: "tabs",
    partialize: ({ kept, active }) => ({ kept, active }),
  }),
);

const openedLink = () => useNavigation.getState().opened?.link;

export function isKept(targetKey: string): boolean {
  return useTabs.getState().kept.some((tab) => tab.targetKey === targetKey);
}

/** The kept tabs, and then the open conversation if it is only being looked at. */
export function shownTabs(kept = useTabs.getState().kept, opened = openedLink()): SessionLink[] {
  return !opened || kept.some((tab) => tab.targetKey === opened.targetKey) ? kept : [...kept, opened];
}

export function keepTab({ targetKey, target }: SessionLink) {
  if (isKept(targetKey)) return;
  useTabs.setState(({ kept }) => ({ kept: [...kept, { targetKey, target, title: "" }] }));
  noteOpened();
}

/** Opens a conversation ready for typing, if it takes messages. */
export function showTab(link: SessionLink) {
  useTabs.setState({ typeIn: link.targetKey });
  openSession(link);
}

export function neighbourOf(targetKey: string | undefined, by: -1 | 1): SessionLink | undefined {
  const tabs = shownTabs();
  const index = tabs.findIndex((tab) => tab.targetKey === targetKey);
  return tabs.at(index < 0 ? Math.min(by, 0) : (index + by) % tabs.length);
}

/** Also stops its reply, keeping the text so far. */
export function closeTab({ targetKey, target }: SessionLink) {
  const tabs = shownTabs();
  const index = tabs.findIndex((tab) => tab.targetKey === targetKey);
  const next = tabs[index + 1] ?? tabs[index - 1];
  useTabs.setState(({ kept }) => ({ kept: kept.filter((tab) => tab.targetKey !== targetKey) }));
  // This only fails if the conversation is gone, and its chat with it.
  if (chats.store.getState()[targetKey]) commands.closeChat({ target }).catch(() => {});
  if (openedLink()?.targetKey !== targetKey) return;
  if (next) return showTab(next);
  useNavigation.setState({ opened: undefined });
  focusOn("list");
}

function noteOpened() {
  const key = openedLink()?.targetKey;
  useTabs.setState(({ unread, typeIn }) => ({
    active: key && isKept(key) ? key : undefined,
    unread: unread.filter((other) => other !== key),
    typeIn: typeIn === key ? typeIn : undefined,
  }));
}

/** Reopens the tab that was open last, and keeps every chat in step from then on. */
export function followTabs() {
  const { kept, active } = useTabs.getState();
  const last = kept.find((tab) => tab.targetKey === active);
  if (last) openSession(last);
  useNavigation.subscribe((now, before) => now.opened !== before.opened && noteOpened());
  onHint(chats.hear);
  chats.store.subscribe((now, before) => {
    for (const { targetKey } of useTabs.getState().kept) {
      const hasEnded = before[targetKey]?.status === "replying" && now[targetKey]?.status === "ready";
      if (hasEnded && targetKey !== openedLink()?.targetKey) {
        useTabs.setState(({ unread }) => ({ unread: [...unread, targetKey] }));
      }
    }
  });
}
