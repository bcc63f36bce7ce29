import { t } from "i18next";
import { useState } from "react";
import { toast } from "sonner";
import { attempt } from "../actions/operations";
import { commands, type ImportPreview, type ImportReport, type Target } from "../bindings";
import { Button } from "../components/Button";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Refusal, Submit } from "../forms/controls";
import { PathField } from "../forms/PathField";
import { Listing } from "../forms/Plan";
import { useTask } from "../forms/useTask";
import { closeDialog, openDialog } from "../state/dialog";
import { openSession } from "../state/navigation";
import { asLiteral } from "../text/display";

/** `paths` are those dropped on the window, which are offered one after the other. */
export function ImportDialog({ paths: [dropped = "", ...waiting] = [] }: { paths?: string[] }) {
  const [path, setPath] = useState(dropped);
  const [bundle, setBundle] = useState<ImportPreview>();
  const [mapping, setMapping] = useState<Record<string, string>>({});

  const task = useTask(
    async (operationId) => {
      const preview = bundle ?? (await commands.previewImport({ path }));
      if (!bundle && preview.folders.length > 0) {
        setBundle(preview);
        return null;
      }
      const folders = Object.entries(mapping).flatMap(([from, to]) => (to.trim() ? [{ from, to }] : []));
      return commands.import({ path, folders, operationId });
    },
    (report, isOpen) => {
      if (report && isOpen) openDialog(<Imported report={report} waiting={waiting} />);
      else if (report) toast(t("import.done", { count: report.sessions }), { description: describeAdded(report) });
    },
  );
  const choose = (chosen: string) => {
    setPath(chosen);
    setBundle(undefined);
    setMapping({});
    task.clearError();
  };

  const missingFirst = [...(bundle?.folders ?? [])].sort((a, b) => Number(a.exists) - Number(b.exists));
  const folders = new Map(missingFirst.map((folder) => [folder.path, folder.exists]));
  return (
    <Dialog title={t("import.title")} description={t("import.hint")} wide>
      <div className="form">
        <PathField
          label={t("import.path")}
          placeholder={t("import.placeholder")}
          value={path}
          pickers={["file", "folder"]}
          onChange={choose}
          onEnter={() => path && task.start()}
        />
        {bundle && <p role="status">{t("import.bundle", { count: bundle.sessions ?? 0 })}</p>}
        {[...folders].map(([from, exists]) => (
          <PathField
            key={from}
            label={asLiteral(from)}
            placeholder={t(exists ? "import.folderHere" : "import.folderMissing")}
            value={mapping[from] ?? ""}
            pickers={["folder"]}
            onChange={(to) => setMapping({ ...mapping, [from]: to })}
            onEnter={task.start}
          />
        ))}
      </div>
      <Refusal error={task.error} />
      {task.progressBar}
      <DialogButtons isBusy={task.isBusy}>
        <Submit blocked={!path && t("form.needsPath")} isBusy={task.isBusy} onClick={task.start}>
          {t("import.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}

function describeAdded({ added, sessions }: ImportReport): string {
  return t("import.added", { added, known: sessions - added });
}

async function openFirst(target: Target) {
  closeDialog();
  const session = await attempt(commands.getSession({ target }));
  if (session) openSession(session);
}

function Imported({ report, waiting }: { report: ImportReport; waiting: string[] }) {
  const { sessions, problems, details, first } = report;
  return (
    <Dialog
      title={t("import.done", { count: sessions })}
      description={describeAdded(report)}
      wide={problems > 0 || undefined}
    >
      <Listing title={t("problems.count", { count: problems })} items={details}>
        {({ cause, path }) => (
          <>
            <span>{t(`cause.${cause}`)}</span>
            <code className="muted">{asLiteral(path)}</code>
          </>
        )}
      </Listing>
      <footer className="dialog-buttons">
        {first && <Button onClick={() => openFirst(first)}>{t("import.open", { count: sessions })}</Button>}
        <Button
          tone="primary"
          autoFocus
          onClick={() => (waiting.length > 0 ? openDialog(<ImportDialog paths={waiting} />) : closeDialog())}
        >
          {waiting.length > 0 ? t("import.next", { left: waiting.length }) : t("form.done")}
        </Button>
      </footer>
    </Dialog>
  );
}
