import { CircleStop, Sparkles } from "lucide-react";
import type { Action } from "../actions/action";
import { type Context, single, subjectOfView } from "../actions/subject";
import { cancelTitles, titleMany, titleOne, useTitling } from "./titles";

function runningIn({ sessions }: Context): string | undefined {
  const row = single(sessions);
  return row && useTitling.getState()[row.targetKey];
}

export const titleActions: Action[] = [
  {
    id: "aiTitle",
    icon: Sparkles,
    group: "edit",
    keys: ["Shift+F2"],
    bind: (context) => {
      const { sessions } = context;
      if (!sessions || sessions.lifecycles.includes("trashed") || runningIn(context)) return false;
      const row = single(sessions);
      return () => (row ? titleOne(row) : titleMany(sessions));
    },
  },
  {
    id: "cancelAiTitle",
    icon: CircleStop,
    group: "edit",
    bind: (context) => {
      const operationId = runningIn(context);
      return !!operationId && (() => cancelTitles(operationId));
    },
  },
  { id: "titleUntitled", icon: Sparkles, group: "library", bind: () => () => titleMany(subjectOfView("active"), true) },
];
