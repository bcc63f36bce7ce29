import { t } from "i18next";
import { attempt } from "../actions/operations";
import { commands, type Workspace } from "../bindings";
import { ConfirmDialog, Dialog } from "../components/Dialog";
import { isolate, workspaceName } from "../i18n/format";
import { openDialog } from "../state/dialog";
import { WorkspacePicker } from "./WorkspacePicker";

export function MergeDialog({ workspace }: { workspace: Workspace }) {
  const { workspaceId } = workspace;
  const name = isolate(workspaceName(workspace));
  const confirm = (into: Workspace) =>
    openDialog(
      <ConfirmDialog
        title={t("workspace.mergeConfirm", { name, into: isolate(workspaceName(into)) })}
        description={t("workspace.mergeHint")}
        confirm={t("workspace.mergeAction")}
        danger
        onConfirm={() => attempt(commands.mergeWorkspace({ workspaceId, into: into.workspaceId }))}
      />,
    );
  return (
    <Dialog title={t("workspace.merge", { name })} description={t("workspace.mergeHint")}>
      <WorkspacePicker except={workspaceId} onPick={confirm} />
    </Dialog>
  );
}
