import { t } from "i18next";
import { useState } from "react";
import { toast } from "sonner";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { describeSubject, type Subject } from "../actions/subject";
import { commands, type ExportFormat, type ExportReport, type ToolDetail } from "../bindings";
import { Button } from "../components/Button";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Checkbox, Refusal, Segments, Submit } from "../forms/controls";
import { PathField } from "../forms/PathField";
import { FailureListing, FileListing } from "../forms/Plan";
import { useTask } from "../forms/useTask";
import { closeDialog, openDialog } from "../state/dialog";
import { nameForToday, useDestination } from "./useDestination";

const FORMATS: ExportFormat[] = ["markdown", "html", "json"];
const TOOL_DETAILS: ToolDetail[] = ["full", "calls", "none"];

/** Masking is not remembered: each export starts with it on. */
const useChoices = create<{ format: ExportFormat; tools: ToolDetail; reasoning: boolean; rewound: boolean }>()(
  persist((_) => ({ format: "markdown", tools: "full", reasoning: true, rewound: false }), { name: "export" }),
);

export function ExportDialog({ subject }: { subject: Subject }) {
  const { format, ...options } = useChoices();
  const [maskSecrets, setMaskSecrets] = useState(true);
  const { path: folder, choose } = useDestination(subject.count === 1 ? undefined : nameForToday());
  const { selection } = subject;
  const task = useTask(
    (operationId) =>
      commands.exportSessions({ selection, format, folder, options: { ...options, maskSecrets }, operationId }),
    (report, isOpen) => {
      if (isOpen) openDialog(<Exported report={report} wasMasked={maskSecrets} />);
      else toast(t("export.done", { count: report.files.length }), { description: folder });
    },
  );
  return (
    <Dialog title={t("export.title")} description={t("export.hint")}>
      <p className="dialog-subject truncate">{describeSubject(subject)}</p>
      <div className="form">
        <Segments
          label={t("export.format")}
          value={format}
          options={FORMATS}
          name={(option) => t(`export.${option}`)}
          onChange={(chosen) => useChoices.setState({ format: chosen })}
        />
        <Segments
          label={t("export.tools")}
          value={options.tools}
          options={TOOL_DETAILS}
          name={(option) => t(`export.${option}`)}
          onChange={(tools) => useChoices.setState({ tools })}
        />
        {(["reasoning", "rewound"] as const).map((option) => (
          <Checkbox
            key={option}
            label={t(`export.${option}`)}
            checked={options[option]}
            onChange={(checked) => useChoices.setState({ [option]: checked })}
          />
        ))}
        <Checkbox
          label={t("export.mask")}
          hint={t("export.maskHint")}
          checked={maskSecrets}
          onChange={setMaskSecrets}
        />
        <PathField
          label={t("export.folder")}
          value={folder}
          pickers={["folder"]}
          onChange={(...chosen) => {
            choose(...chosen);
            task.clearError();
          }}
          onEnter={task.start}
        />
      </div>
      <Refusal error={task.error} />
      {task.progressBar}
      <DialogButtons isBusy={task.isBusy}>
        <Submit autoFocus blocked={!folder && t("form.needsPath")} isBusy={task.isBusy} onClick={task.start}>
          {t("export.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}

function Exported({
  report: { files, maskedSecrets, failures },
  wasMasked,
}: {
  report: ExportReport;
  wasMasked: boolean;
}) {
  return (
    <Dialog
      title={t("export.done", { count: files.length })}
      description={wasMasked ? t("export.masked", { count: maskedSecrets }) : t("export.unmasked")}
      wide
    >
      <FileListing title={t("export.files", { count: files.length })} files={files.map((file) => file.path)} />
      <FailureListing title={t("export.failures")} failures={failures} />
      <footer className="dialog-buttons">
        <Button tone="primary" autoFocus onClick={closeDialog}>
          {t("form.done")}
        </Button>
      </footer>
    </Dialog>
  );
}
