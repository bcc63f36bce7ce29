import { t } from "i18next";
import { toast } from "sonner";
import { errorCode, errorMessage } from "../api/errors";
import type { BulkReport } from "../bindings";
import { FailuresDialog } from "../deferred";
import { openDialog } from "../state/dialog";

export function showError(error: unknown) {
  const show = errorCode(error) === "nothing_to_undo" ? toast : toast.error;
  show(errorMessage(error));
}

interface Outcome {
  message: string;
  description?: string;
  /** What the failures mean, if not that their sessions are unchanged. */
  shortfall?: string;
  action?: { label: string; onClick: () => void };
}

/** The toast that is up for each operation, so that its next state replaces it. */
const shown = new Map<string, string | number>();

/** Tells how a change went: what was done, the way back, and which sessions were left out. */
export function showReport(
  { operationId, changed, failures }: BulkReport,
  { message, description, shortfall, action }: Outcome,
) {
  const previous = shown.get(operationId);
  if (previous !== undefined) toast.dismiss(previous);
  const forget = ({ id }: { id: string | number }) => shown.get(operationId) === id && shown.delete(operationId);
  const options = { description, action, onDismiss: forget, onAutoClose: forget };
  const failed = shortfall ?? t("toast.failures", { count: failures.length });
  const cancel = {
    label: t("toast.details"),
    onClick: () => openDialog(<FailuresDialog failures={failures} description={shortfall} />),
  };

  if (changed > 0 && failures.length === 0) shown.set(operationId, toast(message, options));
  else if (changed > 0) shown.set(operationId, toast.warning(message, { ...options, description: failed, cancel }));
  else if (failures.length > 1) toast.error(failed, { cancel });
  else if (failures[0]) showError(failures[0].error);
  else toast(t("toast.unchanged"));
}
