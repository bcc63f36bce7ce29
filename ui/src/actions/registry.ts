import { titleActions } from "../ai/titleActions";
import { chatActions } from "../chat/chatActions";
import { readingActions } from "../conversation/readingActions";
import { handbackActions } from "../handback/handbackActions";
import { settingsActions } from "../settings/settingsActions";
import { transferActions } from "../transfer/transferActions";
import type { Action } from "./action";
import { listActions } from "./listActions";
import { sessionActions } from "./sessionActions";
import { shellActions } from "./shellActions";
import type { Context } from "./subject";
import { windowActions } from "./windowActions";
import { workspaceActions } from "./workspaceActions";

export const ACTIONS: Action[] = [
  ...sessionActions,
  ...titleActions,
  ...chatActions,
  ...workspaceActions,
  ...readingActions,
  ...windowActions,
  ...listActions,
  ...shellActions,
  ...settingsActions,
  ...handbackActions,
  ...transferActions,
];

export interface BoundAction extends Action {
  run: () => unknown;
}

/** The actions that `wanted` picks and that apply in `context`. */
export function availableActions(context: Context, wanted: (action: Action) => boolean | undefined): BoundAction[] {
  return ACTIONS.filter(wanted).flatMap((action) => {
    const run = action.bind(context);
    return run ? [{ ...action, run }] : [];
  });
}
