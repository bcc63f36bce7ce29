import { t } from "i18next";
import { ArrowDown, ArrowUp, FolderMinus, FolderPlus, Merge, Pencil } from "lucide-react";
import { queries, queryClient } from "../api/queries";
import { commands, type Workspace } from "../bindings";
import { ConfirmDialog, MergeDialog, WorkspaceDialog } from "../deferred";
import { isolate, workspaceName } from "../i18n/format";
import { isListed } from "../sidebar/layout";
import { openDialog } from "../state/dialog";
import { isNarrowing } from "../state/listing";
import { useNavigation } from "../state/navigation";
import type { Action } from "./action";
import { attempt } from "./operations";

function nudge(by: -1 | 1): Action["bind"] {
  return ({ workspace }) => {
    if (!workspace || isNarrowing()) return undefined;
    const { workspaceId } = workspace;
    const { view } = useNavigation.getState();
    const listed =
      queryClient.getQueryData(queries.workspaces(view).queryKey)?.filter((it) => isListed(it, view)) ?? [];
    const index = listed.findIndex((other) => other.workspaceId === workspaceId);
    const before = listed[by < 0 ? index - 1 : index + 2]?.workspaceId;
    return listed[index + by] && (() => attempt(commands.reorderWorkspace({ workspaceId, before })));
  };
}

function confirmRemoval(workspace: Workspace) {
  openDialog(
    <ConfirmDialog
      title={t("workspace.remove", { name: isolate(workspaceName(workspace)) })}
      description={t("workspace.removeHint")}
      confirm={t("workspace.removeAction")}
      danger
      onConfirm={() => attempt(commands.removeWorkspace({ workspaceId: workspace.workspaceId }))}
    />,
  );
}

export const workspaceActions: Action[] = [
  { id: "newWorkspace", icon: FolderPlus, group: "library", bind: () => () => openDialog(<WorkspaceDialog />) },
  {
    id: "renameWorkspace",
    icon: Pencil,
    group: "edit",
    keys: ["F2"],
    bind: ({ workspace }) => workspace && (() => openDialog(<WorkspaceDialog workspace={workspace} />)),
  },
  {
    id: "mergeWorkspace",
    icon: Merge,
    group: "edit",
    bind: ({ workspace }) =>
      workspace?.isDefault === false && (() => openDialog(<MergeDialog workspace={workspace} />)),
  },
  { id: "moveUp", icon: ArrowUp, group: "order", keys: ["Alt+ArrowUp"], bind: nudge(-1) },
  { id: "moveDown", icon: ArrowDown, group: "order", keys: ["Alt+ArrowDown"], bind: nudge(1) },
  {
    id: "removeWorkspace",
    icon: FolderMinus,
    group: "lifecycle",
    keys: ["Delete"],
    danger: true,
    bind: ({ workspace }) => workspace?.isDefault === false && (() => confirmRemoval(workspace)),
  },
];
