import { t } from "i18next";
import { toast } from "sonner";
import { describeSubject, type Subject } from "../actions/subject";
import { commands } from "../bindings";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Refusal, Submit } from "../forms/controls";
import { PathField } from "../forms/PathField";
import { useTask } from "../forms/useTask";
import { formatBytes } from "../i18n/format";
import { closeDialog } from "../state/dialog";
import { nameForToday, useDestination } from "./useDestination";

/** Backs up `subject`, or the whole library. */
export function BundleDialog({ subject }: { subject?: Subject }) {
  const { path, overwrite, choose } = useDestination(`${nameForToday()}.zip`);
  const task = useTask(
    (operationId) => commands.exportBundle({ path, overwrite, selection: subject?.selection, operationId }),
    ({ sessions, bytes }, isOpen) => {
      if (isOpen) closeDialog();
      toast(t("bundle.done", { count: sessions, size: formatBytes(bytes) }), { description: path });
    },
  );
  return (
    <Dialog title={t(subject ? "bundle.selection" : "bundle.library")} description={t("bundle.hint")} wide>
      {subject && <p className="dialog-subject truncate">{describeSubject(subject)}</p>}
      <PathField
        label={t("bundle.path")}
        value={path}
        pickers={["save"]}
        onChange={(...chosen) => {
          choose(...chosen);
          task.clearError();
        }}
        onEnter={task.start}
      />
      <Refusal error={task.error} />
      {task.progressBar}
      <DialogButtons isBusy={task.isBusy}>
        <Submit blocked={!path && t("form.needsPath")} isBusy={task.isBusy} onClick={task.start}>
          {t("bundle.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}
