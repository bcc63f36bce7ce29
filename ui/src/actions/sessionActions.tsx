import { t } from "i18next";
import {
  Archive,
  ArchiveRestore,
  ArrowDown,
  ArrowUp,
  CopyPlus,
  FolderInput,
  Pencil,
  Pin,
  PinOff,
  Trash,
  Trash2,
} from "lucide-react";
import { commands } from "../bindings";
import { ConfirmDialog, MoveDialog } from "../deferred";
import { openDialog } from "../state/dialog";
import { startEditing } from "../title/editing";
import type { Action } from "./action";
import { apply, attempt, copy } from "./operations";
import { type Context, describeSubject, type Subject, single, subjectOf, within } from "./subject";

export function confirmThen(action: "archive" | "purge", subject: Subject) {
  openDialog(
    <ConfirmDialog
      title={t(`dialog.${action}`, { count: subject.count ?? 2 })}
      description={t(`dialog.${action}Hint`)}
      subject={describeSubject(subject)}
      confirm={t(`dialog.${action}Action`)}
      danger={action === "purge"}
      onConfirm={() => apply(action, subject)}
    />,
  );
}

function pinning(action: "pin" | "unpin"): Action["bind"] {
  return ({ sessions }) => {
    const rows = within(sessions, "active", "archived")?.rows.filter((row) => row.pinned === (action === "unpin"));
    return !!rows?.length && (() => apply(action, subjectOf(rows)));
  };
}

/** Moves a session one place. Pinned sessions and the others each keep to their own part of the list. */
function nudge({ sessions, offset }: Context, by: -1 | 1) {
  const row = single(within(sessions, "active"));
  if (!row || offset === undefined || offset + by < 0) return undefined;
  return async () => {
    const { workspaceId } = row;
    const page = await attempt(
      commands.listSessions({ workspaceId, order: "arranged", offset: offset + by, limit: 2 }),
    );
    const [passed, next] = page?.sessions ?? [];
    if (!passed || passed.pinned !== row.pinned) return;
    const before = by < 0 ? passed : next?.pinned === row.pinned ? next : undefined;
    await apply("move", subjectOf([row]), { workspaceId, before: before?.targetKey, last: !before });
  };
}

/** Binds to whatever `pick` finds in the context. */
function on<T>(pick: (sessions?: Subject) => T | undefined, run: (picked: T, context: Context) => unknown) {
  return (context: Context) => {
    const picked = pick(context.sessions);
    return picked && (() => run(picked, context));
  };
}

const only =
  (...lifecycles: Subject["lifecycles"]) =>
  (sessions?: Subject) =>
    within(sessions, ...lifecycles);

export const sessionActions: Action[] = [
  {
    id: "rename",
    icon: Pencil,
    group: "edit",
    keys: ["F2"],
    bind: on(single, (row, { place }) => startEditing(row, place ?? "header")),
  },
  {
    id: "move",
    icon: FolderInput,
    group: "edit",
    keys: ["Mod+Shift+M"],
    bind: on(only("active", "archived"), (subject) => openDialog(<MoveDialog subject={subject} />)),
  },
  { id: "copy", icon: CopyPlus, group: "edit", keys: ["Mod+D"], bind: on(single, copy) },
  { id: "pin", icon: Pin, group: "order", bind: pinning("pin") },
  { id: "unpin", icon: PinOff, group: "order", bind: pinning("unpin") },
  { id: "moveUp", icon: ArrowUp, group: "order", keys: ["Alt+ArrowUp"], bind: (context) => nudge(context, -1) },
  { id: "moveDown", icon: ArrowDown, group: "order", keys: ["Alt+ArrowDown"], bind: (context) => nudge(context, 1) },
  {
    id: "restore",
    icon: ArchiveRestore,
    group: "lifecycle",
    bind: on(only("archived", "trashed"), (subject) => apply("restore", subject)),
  },
  {
    id: "archive",
    icon: Archive,
    group: "lifecycle",
    keys: ["Mod+E"],
    bind: on(only("active"), (subject) => confirmThen("archive", subject)),
  },
  {
    id: "delete",
    icon: Trash2,
    group: "lifecycle",
    keys: ["Delete"],
    bind: on(only("active", "archived"), (subject) => apply("delete", subject)),
  },
  {
    id: "purge",
    icon: Trash,
    group: "lifecycle",
    keys: ["Delete"],
    danger: true,
    bind: on(only("trashed"), (subject) => confirmThen("purge", subject)),
  },
];
