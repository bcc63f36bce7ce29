import {
  ChevronDown,
  ChevronsDown,
  ChevronsUp,
  ChevronUp,
  ListTree,
  MessageSquareText,
  TextSearch,
} from "lucide-react";
import type { Action } from "../actions/action";
import { useReader, useReadingPreferences } from "../state/reader";

const whileReading = (run: () => void) => () => !!useReader.getState().stepPrompt && run;

function find() {
  const selected = document.activeElement?.matches("input, textarea") ? "" : String(getSelection() ?? "").trim();
  useReader.setState(({ findRequests, findText }) => ({
    findRequests: findRequests + 1,
    findText: /^.{1,200}$/.test(selected) ? selected : findText,
  }));
}

function toggle(name: "conversationOnly" | "showOutline") {
  const checked = () => useReadingPreferences.getState()[name];
  return { checked, bind: whileReading(() => useReadingPreferences.setState({ [name]: !checked() })) };
}

function stepPrompt(side: "older" | "newer") {
  return whileReading(() => useReader.getState().stepPrompt?.(side));
}

function stepMatch(by: 1 | -1) {
  return () => {
    const step = useReader.getState().stepMatch;
    return step && (() => step(by));
  };
}

export const readingActions: Action[] = [
  { id: "find", icon: TextSearch, group: "reading", keys: ["Mod+F"], global: true, bind: whileReading(find) },
  { id: "nextMatch", icon: ChevronDown, group: "keys", keys: ["Mod+G", "F3"], global: true, bind: stepMatch(1) },
  {
    id: "previousMatch",
    icon: ChevronUp,
    group: "keys",
    keys: ["Mod+Shift+G", "Shift+F3"],
    global: true,
    bind: stepMatch(-1),
  },
  { id: "nextPrompt", icon: ChevronsDown, group: "go", keys: ["J", "Mod+ArrowDown"], bind: stepPrompt("newer") },
  { id: "previousPrompt", icon: ChevronsUp, group: "go", keys: ["K", "Mod+ArrowUp"], bind: stepPrompt("older") },
  {
    id: "showOutline",
    icon: ListTree,
    group: "reading",
    keys: ["Mod+Shift+O"],
    global: true,
    ...toggle("showOutline"),
  },
  {
    id: "conversationOnly",
    icon: MessageSquareText,
    group: "reading",
    keys: ["Mod+Shift+H"],
    global: true,
    ...toggle("conversationOnly"),
  },
];
