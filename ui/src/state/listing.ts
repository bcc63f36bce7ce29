import { create } from "zustand";
import type { SessionFilter, SessionOrder } from "../bindings";
import { usePreferences } from "./preferences";
import { resetSelection } from "./selection";

export type ListFilter = Omit<SessionFilter, "lifecycle">;

/** What the list is narrowed to. It is not remembered, so that a launch never seems to have lost conversations. */
export const useListFilter = create<ListFilter>(() => ({}));

export function setListFilter(filter: ListFilter) {
  resetSelection();
  useListFilter.setState(filter, true);
}

export function isNarrowing(filter = useListFilter.getState()): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}

export function listOrder({ grouping, order } = usePreferences.getState()): SessionOrder {
  // Places given by hand only mean something within a workspace.
  return grouping === "date" || (grouping === "none" && order === "arranged") ? "activity" : order;
}

/** Whether a row's neighbours are those of its workspace, so that it can be placed between them. */
export function canPlaceByHand(): boolean {
  return listOrder() === "arranged" && !isNarrowing();
}
