import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { SessionOrder } from "../bindings";

export type Theme = "system" | "light" | "dark";
export type Language = "system" | "en" | "zh";
export type Grouping = "workspace" | "date" | "none";

interface Preferences {
  theme: Theme;
  language: Language;
  zoom: number;
  sidebarWidth: number;
  grouping: Grouping;
  /** Groups by date are always in order of activity. */
  order: SessionOrder;
  /** Ids of the groups that are folded in the sidebar. */
  collapsed: string[];
  showContext: boolean;
}

export const DEFAULT_SIDEBAR_WIDTH = 340;

/** How this window looks. Anything that matters more lives in the library. */
export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      theme: "system",
      language: "system",
      zoom: 1,
      grouping: "workspace",
      order: "arranged",
      sidebarWidth: DEFAULT_SIDEBAR_WIDTH,
      collapsed: [],
      showContext: false,
    }),
    { name: "preferences" },
  ),
);

export function setCollapsed(workspaceId: string, isCollapsed: boolean) {
  const others = usePreferences.getState().collapsed.filter((id) => id !== workspaceId);
  usePreferences.setState({ collapsed: isCollapsed ? [...others, workspaceId] : others });
}
