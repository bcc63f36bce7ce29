import { t } from "i18next";
import { en } from "../i18n/en";
import type { Action } from "./action";
import { ACTIONS } from "./registry";
import type { Context } from "./subject";

export type MenuName = keyof typeof en.menu;

/** Where a group's actions are listed, if not under the conversation. */
const MENU_OF_GROUP: Partial<Record<Action["group"], MenuName>> = {
  library: "file",
  quit: "file",
  undo: "edit",
  keys: "edit",
  reading: "view",
  grouping: "view",
  sorting: "view",
  agent: "view",
  theme: "view",
  language: "view",
  zoom: "view",
  go: "go",
  help: "help",
};

const MENU_OF_ACTION: Partial<Record<Action["id"], MenuName>> = {
  newChat: "file",
  closeTab: "file",
  newChatHere: "workspace",
  selectAll: "edit",
  settings: "file",
  collapseAll: "view",
  expandAll: "view",
  newWorkspace: "workspace",
  renameWorkspace: "workspace",
  relink: "workspace",
  mergeWorkspace: "workspace",
  removeWorkspace: "workspace",
};

export function menuOf({ id, group }: Action): MenuName {
  return MENU_OF_ACTION[id] ?? MENU_OF_GROUP[group] ?? "conversation";
}

export function labelOf({ id, label }: Action): string {
  return label?.() ?? t(`action.${id}`);
}

/** The heading of a group that is one choice among several. */
export function choiceHeading(group?: Action["group"]): string | undefined {
  return group && Object.hasOwn(en.choice, group) ? t(`choice.${group as keyof typeof en.choice}`) : undefined;
}

/** A label that is clear away from its menu. */
export function fullLabelOf(action: Action): string {
  const isOnWorkspace = menuOf(action) === "workspace" && action.id !== "newWorkspace";
  const group = isOnWorkspace ? t("menu.workspace") : action.checked && choiceHeading(action.group);
  return group ? t("choice.named", { group, choice: labelOf(action) }) : labelOf(action);
}

const isSame = (a: Action, b: Action) => a.id === b.id && a.label === b.label;

/** Every action once, though some are registered for both conversations and workspaces. */
export function everyAction(): Action[] {
  return ACTIONS.filter((action, index) => ACTIONS.findIndex((other) => isSame(action, other)) === index);
}

/** What `action` does in `context`, or why it does nothing there. */
export function resolveAction(action: Action, context: Context): { run?: () => unknown; reason?: string } {
  for (const twin of ACTIONS.filter((other) => isSame(action, other))) {
    const run = twin.bind(context);
    if (run) return { run };
  }
  const menu = menuOf(action);
  if (menu !== "conversation" && menu !== "workspace") return { reason: t("unavailable.now") };
  const hasSubject = menu === "workspace" ? context.workspace : context.sessions;
  return { reason: t(`unavailable.${hasSubject ? "selection" : menu}`) };
}
