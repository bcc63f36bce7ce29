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
import { shownList } from "../sidebar/lines";
import { isNarrowing } from "../state/listing";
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
  const groups = shownList.current?.lines.groups ?? [];
  usePreferences.setState(({ collapsed }) => ({ collapsed: [...new Set([...collapsed, ...groups])] }));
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
    // Ctrl+F finds within a conversation, if one is open.
    keys: ["Mod+Shift+F", "Mod+F"],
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
      const isAllInSight = useNavigation.getState().view === "trashed" && !isNarrowing();
      return isAllInSight && !!trash.count && (() => confirmThen("purge", trash));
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
