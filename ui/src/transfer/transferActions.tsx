import { FileDown, Import, Package } from "lucide-react";
import type { Action } from "../actions/action";
import type { Context, Subject } from "../actions/subject";
import { BundleDialog, ExportDialog, ImportDialog } from "../deferred";
import { openDialog } from "../state/dialog";
import { useListFilter } from "../state/listing";
import { useNavigation } from "../state/navigation";

/** A workspace stands for the conversations listed under it. */
function subjectIn({ sessions, workspace }: Context): Subject | undefined {
  if (!workspace?.sessions) return sessions;
  const lifecycle = useNavigation.getState().view;
  const filter = { ...useListFilter.getState(), workspaceId: workspace.workspaceId, lifecycle };
  return { selection: { filter }, rows: [], count: workspace.sessions, lifecycles: [lifecycle] };
}

function opening(Chosen: typeof ExportDialog): Action["bind"] {
  return (context) => {
    const subject = subjectIn(context);
    return subject && (() => openDialog(<Chosen subject={subject} />));
  };
}

export const transferActions: Action[] = [
  { id: "export", icon: FileDown, group: "handback", keys: ["Mod+Shift+E"], bind: opening(ExportDialog) },
  { id: "bundle", icon: Package, group: "handback", bind: opening(BundleDialog) },
  {
    id: "import",
    icon: Import,
    group: "library",
    keys: ["Mod+O"],
    global: true,
    bind: () => () => openDialog(<ImportDialog />),
  },
  { id: "backUp", icon: Package, group: "library", bind: () => () => openDialog(<BundleDialog />) },
];
