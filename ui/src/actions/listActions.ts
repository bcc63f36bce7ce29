import {
  ArrowDownAZ,
  ArrowDownWideNarrow,
  Bot,
  CalendarDays,
  ChevronDown,
  ChevronUp,
  Clock,
  Folder,
  FunnelX,
  GripVertical,
  List,
  type LucideIcon,
  MessagesSquare,
} from "lucide-react";
import type { Agent, Lifecycle, SessionOrder } from "../bindings";
import { focusWhenShown } from "../components/focus";
import { LIFECYCLE_ICONS } from "../components/icons";
import { AGENT_NAMES, AGENTS } from "../i18n/agents";
import { openNeighbour } from "../sidebar/listKeys";
import { isNarrowing, listOrder, setListFilter, useListFilter } from "../state/listing";
import { showView } from "../state/navigation";
import { type Grouping, usePreferences } from "../state/preferences";
import { resetSelection } from "../state/selection";
import type { Action } from "./action";

/** Each of these replaces the list, which would drop the focus if it had it. */
function relisting(change: () => void): Action["bind"] {
  return () => () => {
    const hadFocus = document.activeElement?.closest(".sidebar-body");
    resetSelection();
    change();
    if (hadFocus) focusWhenShown("list");
  };
}

function groupBy(id: Action["id"], icon: LucideIcon, grouping: Grouping): Action {
  const checked = () => usePreferences.getState().grouping === grouping;
  return { id, icon, group: "grouping", checked, bind: relisting(() => usePreferences.setState({ grouping })) };
}

/** An order that the grouping cannot show brings one that can. */
function sortBy(id: Action["id"], icon: LucideIcon, order: SessionOrder): Action {
  const sort = () => {
    usePreferences.setState({ order });
    if (listOrder() !== order) usePreferences.setState({ grouping: order === "arranged" ? "workspace" : "none" });
  };
  return { id, icon, group: "sorting", checked: () => listOrder() === order, bind: relisting(sort) };
}

function filterBy(agent?: Agent): Action {
  return {
    id: "filterAgent",
    label: agent && (() => AGENT_NAMES[agent]),
    icon: agent ? Bot : MessagesSquare,
    group: "agent",
    checked: () => useListFilter.getState().agent === agent,
    bind: relisting(() => setListFilter({ ...useListFilter.getState(), agent })),
  };
}

function goTo(id: Action["id"], view: Lifecycle, key: string): Action {
  const go = () => {
    showView(view);
    focusWhenShown("list");
  };
  return { id, icon: LIFECYCLE_ICONS[view], group: "go", keys: [key], global: true, bind: () => go };
}

function neighbour(id: Action["id"], icon: LucideIcon, by: -1 | 1, key: string): Action {
  return { id, icon, group: "go", keys: [key], global: true, bind: () => () => openNeighbour(by) };
}

export const listActions: Action[] = [
  groupBy("groupByWorkspace", Folder, "workspace"),
  groupBy("groupByDate", CalendarDays, "date"),
  groupBy("groupByNothing", List, "none"),
  sortBy("sortByHand", GripVertical, "arranged"),
  sortBy("sortByActivity", Clock, "activity"),
  sortBy("sortBySize", ArrowDownWideNarrow, "size"),
  sortBy("sortByTitle", ArrowDownAZ, "title"),
  ...[undefined, ...AGENTS].map(filterBy),
  {
    id: "clearFilters",
    icon: FunnelX,
    group: "agent",
    bind: (context) => isNarrowing() && relisting(() => setListFilter({}))(context),
  },
  neighbour("nextConversation", ChevronDown, 1, "Mod+]"),
  neighbour("previousConversation", ChevronUp, -1, "Mod+["),
  goTo("showActive", "active", "Mod+1"),
  goTo("showArchived", "archived", "Mod+2"),
  goTo("showTrashed", "trashed", "Mod+3"),
];
