import type { LucideIcon } from "lucide-react";
import type { en } from "../i18n/en";
import type { Context } from "./subject";

/** Something a user can do. Menus, buttons and shortcuts are all made from these. */
export interface Action {
  /** Also the key of its label. */
  id: keyof typeof en.action;
  /** For several actions that share an id. */
  label?: () => string;
  icon: LucideIcon;
  /** A menu shows whole groups, with a line between them. */
  group:
    | "edit"
    | "order"
    | "handback"
    | "lifecycle"
    | "reading"
    | "library"
    | "undo"
    | "theme"
    | "language"
    | "keys"
    | "grouping"
    | "sorting"
    | "agent"
    | "go"
    | "zoom"
    | "help"
    | "quit";
  /** The first is the one shown. */
  keys?: string[];
  /** Its keys also work while typing. */
  global?: boolean;
  danger?: boolean;
  checked?: () => boolean;
  /** What it does in `context`; nothing if it does not apply there. */
  bind: (context: Context) => (() => unknown) | undefined | false;
}
