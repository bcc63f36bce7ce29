import { create } from "zustand";
import { rememberFocus } from "../components/focus";
import type { Action } from "./action";
import { availableActions, type BoundAction } from "./registry";
import type { Context } from "./subject";

export const ITEM_GROUPS: Action["group"][] = ["edit", "order", "handback", "lifecycle"];

export interface Menu {
  anchor: DOMRect;
  groups: BoundAction[][];
  returnFocus: () => void;
}

export const useMenu = create<{ menu?: Menu; serial: number }>(() => ({ serial: 0 }));

/** Opens the window's one menu, so that rows need none of their own. */
export function openMenu(anchor: DOMRect, context: Context, names = ITEM_GROUPS) {
  const groups = names.map((name) => availableActions(context, (action) => action.group === name));
  const menu = { anchor, groups: groups.filter((group) => group.length > 0), returnFocus: rememberFocus() };
  useMenu.setState(({ serial }) => ({ menu, serial: serial + 1 }));
}
