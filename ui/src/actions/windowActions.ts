import {
  ChevronsDownUp,
  ChevronsUpDown,
  Eye,
  Languages,
  ListChecks,
  type LucideIcon,
  Monitor,
  Moon,
  Redo2,
  Search,
  Sun,
  Trash,
  Undo2,
  X,
} from "lucide-react";
import { queries, queryClient } from "../api/queries";
import { focusOn, useNavigation } from "../state/navigation";
import { type Language, type Theme, usePreferences } from "../state/preferences";
import { selectAll, selectOnly } from "../state/selection";
import type { Action } from "./action";
import { step } from "./operations";
import { confirmThen } from "./sessionActions";
import { selectedSubject, subjectOfView } from "./subject";

interface Choices {
  theme: Theme;
  language: Language;
}

function choice<Key extends keyof Choices>(id: Action["id"], icon: LucideIcon, key: Key, value: Choices[Key]): Action {
  const checked = () => usePreferences.getState()[key] === value;
  return { id, icon, group: key, checked, bind: () => () => usePreferences.setState({ [key]: value }) };
}

function collapseAll() {
  const workspaces = queryClient.getQueryData(queries.workspaces(useNavigation.getState().view).queryKey) ?? [];
  usePreferences.setState({ collapsed: workspaces.map((workspace) => workspace.workspaceId) });
}

function selectEverything() {
  selectAll();
  focusOn("list");
}

export const windowActions: Action[] = [
  {
    id: "search",
    icon: Search,
    group: "keys",
    keys: ["Mod+F", "Mod+K"],
    global: true,
    bind: () => () => focusOn("search"),
  },
  {
    id: "selectAll",
    icon: ListChecks,
    group: "library",
    keys: ["Mod+A"],
    bind: ({ place }) => place === "list" && selectEverything,
  },
  {
    id: "clearSelection",
    icon: X,
    group: "keys",
    keys: ["Escape"],
    bind: () => selectedSubject() && (() => selectOnly([])),
  },
  { id: "collapseAll", icon: ChevronsDownUp, group: "library", bind: () => collapseAll },
  {
    id: "expandAll",
    icon: ChevronsUpDown,
    group: "library",
    bind: () => usePreferences.getState().collapsed.length > 0 && (() => usePreferences.setState({ collapsed: [] })),
  },
  {
    id: "emptyTrash",
    icon: Trash,
    group: "library",
    danger: true,
    bind: () => {
      const trash = subjectOfView("trashed");
      return useNavigation.getState().view === "trashed" && !!trash.count && (() => confirmThen("purge", trash));
    },
  },
  { id: "undo", icon: Undo2, group: "undo", keys: ["Mod+Z"], bind: () => () => step("undo") },
  { id: "redo", icon: Redo2, group: "undo", keys: ["Mod+Shift+Z", "Mod+Y"], bind: () => () => step("redo") },
  {
    id: "showContext",
    icon: Eye,
    group: "reading",
    checked: () => usePreferences.getState().showContext,
    bind: () => () => usePreferences.setState(({ showContext }) => ({ showContext: !showContext })),
  },
  choice("themeSystem", Monitor, "theme", "system"),
  choice("themeLight", Sun, "theme", "light"),
  choice("themeDark", Moon, "theme", "dark"),
  choice("languageSystem", Monitor, "language", "system"),
  choice("languageEn", Languages, "language", "en"),
  choice("languageZh", Languages, "language", "zh"),
];
