import { ArchiveRestore, FolderSymlink, Forward, SquareTerminal, Trash2 } from "lucide-react";
import type { ComponentType } from "react";
import type { Action } from "../actions/action";
import { single, within } from "../actions/subject";
import { showError } from "../actions/toasts";
import { commands, type SessionSummary } from "../bindings";
import { ContinueDialog, DeleteDialog, PutBackDialog, RelinkDialog, ResumeDialog } from "../deferred";
import { openDialog } from "../state/dialog";
import type { SessionRow } from "../state/selection";

/** A row that is a search hit has no more than a `SessionRow`, so the dialog gets a fresh summary. */
function opening(
  Chosen: ComponentType<{ session: SessionSummary }>,
  applies: (row: SessionRow & Partial<Pick<SessionSummary, "sourcePath" | "canPutBack">>) => boolean | undefined,
): Action["bind"] {
  return ({ sessions }) => {
    const row = single(sessions);
    if (!row || !applies(row)) return undefined;
    return () =>
      commands
        .getSession({ target: row.target })
        .then((session) => openDialog(<Chosen session={session} />), showError);
  };
}

export const handbackActions: Action[] = [
  {
    id: "resume",
    icon: SquareTerminal,
    group: "handback",
    keys: ["Mod+R"],
    bind: opening(ResumeDialog, (row) => row.sourcePath !== null),
  },
  {
    id: "continueIn",
    icon: Forward,
    group: "handback",
    keys: ["Mod+Shift+R"],
    bind: opening(ContinueDialog, () => true),
  },
  { id: "putBack", icon: ArchiveRestore, group: "handback", bind: opening(PutBackDialog, (row) => row.canPutBack) },
  {
    id: "relink",
    icon: FolderSymlink,
    group: "edit",
    bind: ({ workspace }) => workspace?.isDefault === false && (() => openDialog(<RelinkDialog {...workspace} />)),
  },
  {
    id: "deleteWithFiles",
    icon: Trash2,
    group: "lifecycle",
    keys: ["Shift+Delete"],
    bind: ({ sessions }) => {
      const subject = within(sessions, "active", "archived");
      return subject && (() => openDialog(<DeleteDialog subject={subject} />));
    },
  },
];
