import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { useState } from "react";
import { apply, attempt } from "../actions/operations";
import { describeSubject, type Subject } from "../actions/subject";
import { type BulkReport, commands } from "../bindings";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Checkbox, Refusal, Submit } from "../forms/controls";
import { FailureListing, FileListing } from "../forms/Plan";
import { closeDialog } from "../state/dialog";
import { lookup } from "./queries";

/** Undoing the delete restores the conversations, which puts their files back. */
async function removeFiles({ operationId, changed }: BulkReport) {
  const removal = changed > 0 && (await attempt(commands.removeFromAgent({ selection: { changedBy: operationId } })));
  if (!removal) return undefined;
  const { changed: count, failures } = removal;
  const shortfall = failures.length > 0 ? t("removal.left", { count: failures.length }) : undefined;
  return { description: t("removal.done", { count }), shortfall, failures };
}

export function DeleteDialog({ subject }: { subject: Subject }) {
  const [alsoRemove, setAlsoRemove] = useState(false);
  const { selection } = subject;
  const { data: plan, error } = useQuery({
    ...lookup("removal", commands.previewRemoval, { selection }),
    enabled: alsoRemove,
  });
  const removes = alsoRemove && !!plan?.files.length;
  const confirm = () => {
    closeDialog();
    void apply("delete", subject, undefined, removes ? removeFiles : undefined);
  };
  return (
    <Dialog
      role="alertdialog"
      title={t("removal.title", { count: subject.count ?? 2 })}
      description={t("removal.hint")}
      wide
    >
      <p className="dialog-subject truncate">{describeSubject(subject)}</p>
      <div className="form">
        <Checkbox
          label={t("removal.also")}
          hint={t("removal.alsoHint")}
          checked={alsoRemove}
          onChange={setAlsoRemove}
        />
        {alsoRemove && plan && (
          <>
            <FileListing title={t("removal.files", { count: plan.files.length })} files={plan.files} />
            <FailureListing failures={plan.failures} />
            {!removes && <p role="status">{t("removal.none")}</p>}
          </>
        )}
        <Refusal error={alsoRemove && error} />
      </div>
      <DialogButtons>
        <Submit
          autoFocus
          tone={removes ? "danger" : "primary"}
          blocked={alsoRemove && !plan && t("form.needsPreview")}
          isBusy={false}
          onClick={confirm}
        >
          {t(removes ? "removal.start" : "action.delete")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}
