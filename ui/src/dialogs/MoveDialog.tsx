import { t } from "i18next";
import { apply, attempt } from "../actions/operations";
import { describeSubject, type Subject, single } from "../actions/subject";
import { commands, type WorkspaceId } from "../bindings";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../state/dialog";
import { WorkspacePicker } from "./WorkspacePicker";

export function MoveDialog({ subject }: { subject: Subject }) {
  const moveTo = async (destination: WorkspaceId | Promise<WorkspaceId | undefined>) => {
    closeDialog();
    const workspace = await destination;
    if (workspace) await apply("move", subject, { workspaceId: workspace.workspaceId });
  };
  return (
    <Dialog title={t("dialog.move")} description={describeSubject(subject)}>
      <WorkspacePicker
        except={single(subject)?.workspaceId}
        onPick={moveTo}
        onCreate={(name) => moveTo(attempt(commands.createWorkspace({ name })))}
      />
    </Dialog>
  );
}
