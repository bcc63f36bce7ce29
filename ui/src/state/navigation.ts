import { create } from "zustand";
import type { Lifecycle, MatchPlace, SessionFilter, SessionLink } from "../bindings";
import { resetSelection } from "./selection";

/** The search hit at which a conversation opens. */
export interface Match {
  messageId: string;
  place: MatchPlace;
  terms: string[];
  /** If only this occurrence is meant: the offsets of those before it in its part. */
  earlier?: number[];
}

export interface Opened {
  link: SessionLink;
  match?: Match;
  /** Differs whenever the conversation should be positioned anew. */
  visit: number;
}

interface Navigation {
  view: Lifecycle;
  query: string;
  opened?: Opened;
  /** Shown in place of the open conversation. */
  page?: "overview";
}

export const useNavigation = create<Navigation>(() => ({ view: "active", query: "" }));

export function showView(view: Lifecycle) {
  resetSelection();
  useNavigation.setState({ view });
}

export function setQuery(query: string) {
  if (query === useNavigation.getState().query) return;
  resetSelection();
  useNavigation.setState({ query });
}

export function openSession({ targetKey, target, title }: SessionLink, match?: Match) {
  const { opened, page } = useNavigation.getState();
  if (page) useNavigation.setState({ page: undefined });
  if (opened?.link.targetKey === targetKey && !match) return;
  useNavigation.setState({ opened: { link: { targetKey, target, title }, match, visit: (opened?.visit ?? 0) + 1 } });
}

/** A search from the main view also finds archived conversations, which is the API's default. */
export function searchFilter(view: Lifecycle): SessionFilter {
  return view === "active" ? {} : { lifecycle: view };
}

/** The elements that actions move the focus to. */
export const landmarks = { search: "search-box", list: "session-list", history: "history" } as const;

export function focusOn(landmark: keyof typeof landmarks) {
  const element = document.getElementById(landmarks[landmark]);
  element?.focus({ preventScroll: true });
  if (element instanceof HTMLInputElement) element.select();
}
