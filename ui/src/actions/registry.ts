import { settingsActions } from "../settings/settingsActions";
import type { Action } from "./action";
import { sessionActions } from "./sessionActions";
import type { Context } from "./subject";
import { windowActions } from "./windowActions";
import { workspaceActions } from "./workspaceActions";

const ACTIONS: Action[] = [...sessionActions, ...workspaceActions, ...windowActions, ...settingsActions];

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
