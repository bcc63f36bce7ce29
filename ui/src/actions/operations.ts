import { t } from "i18next";
import { toast } from "sonner";
import { onHint, refreshAfterChange } from "../api/follow";
import {
  type Action,
  type BulkReport,
  commands,
  type Destination,
  type Failure,
  type Mutation,
  type SessionLink,
} from "../bindings";
import { sessionTitle } from "../i18n/format";
import { openSession } from "../state/navigation";
import { deselect, selectOnly } from "../state/selection";
import { type Subject, single } from "./subject";
import { showError, showReport } from "./toasts";

/** Makes a change. A failure becomes a toast and gives `undefined`. */
export async function attempt<T>(change: Promise<T>): Promise<T | undefined> {
  try {
    return await change;
  } catch (error) {
    showError(error);
    return undefined;
  } finally {
    refreshAfterChange();
  }
}

/** Shows how far an operation is, unless it is over in a moment. */
async function withProgress<T>(run: (operationId: string) => Promise<T>): Promise<T> {
  const id = crypto.randomUUID();
  let message: string = t("toast.starting");
  let isSlow = false;
  const show = () => isSlow && toast.loading(message, { id });
  const timer = setTimeout(() => {
    isSlow = true;
    show();
  }, 400);
  const stop = onHint((hint) => {
    if (hint.method !== "operation_progress" || hint.params.operationId !== id) return;
    message = t("toast.working", { ...hint.params.progress });
    show();
  });
  try {
    return await run(id);
  } finally {
    clearTimeout(timer);
    stop();
    toast.dismiss(id);
  }
}

/** Reports a change with a toast that undoes exactly that change. */
export function announce(action: Action, report: BulkReport, title?: string, shortfall?: string) {
  const message = t(`done.${action}`, { count: report.changed });
  const undo = { label: t("action.undo"), onClick: () => void step("undo", report.operationId) };
  const outcome = action === "purge" ? { description: t("toast.purged") } : { description: title, action: undo };
  showReport(report, { message, shortfall, ...outcome });
}

/** Applies one action to any number of sessions, as one undo step. */
export async function apply(
  action: Exclude<Action, "rename" | "relink">,
  subject: Subject,
  destination?: Destination,
  /** More work that belongs to the same step, and so to the same toast. */
  followUp?: (
    report: BulkReport,
  ) => Promise<{ description: string; shortfall?: string; failures: Failure[] } | undefined>,
) {
  const { selection } = subject;
  const report = await attempt(
    withProgress((operationId) => commands.bulk({ action, selection, destination, operationId })),
  );
  if (!report) return;
  const only = single(subject);
  const staysListed = action === "move" || action === "pin" || action === "unpin";
  if (!staysListed) {
    if (only) deselect(only.targetKey);
    else selectOnly([]);
  }
  const more = await followUp?.(report);
  const failures = [...report.failures, ...(more?.failures ?? [])];
  announce(action, { ...report, failures }, more?.description ?? (only && sessionTitle(only)), more?.shortfall);
}

/** Undoes or redoes one operation: by default the latest made in the window. */
export async function step(direction: "undo" | "redo", operationId?: string) {
  const report = await attempt(commands[direction]({ operationId }));
  if (!report) return;
  const back = direction === "undo" ? "redo" : "undo";
  showReport(report, {
    message: t(`toast.${direction}`, { step: t(`step.${report.action}`) }),
    description: t("session.count", { count: report.changed }),
    action: { label: t(`action.${back}`), onClick: () => void step(back, report.operationId) },
  });
}

async function offerChild(relation: "fork" | "copy", creation: Promise<Mutation>) {
  const child = await attempt(creation);
  if (!child) return;
  const link = { targetKey: child.targetKey, target: { ref: child.ref }, title: sessionTitle(child) };
  toast(t(`toast.${relation}`), {
    description: link.title,
    action: { label: t("toast.open"), onClick: () => openSession(link) },
  });
}

export function fork({ target }: SessionLink, turnId: string) {
  return offerChild("fork", commands.forkSession({ target, turnId, operationId: crypto.randomUUID() }));
}

export function copy({ target }: SessionLink) {
  return offerChild("copy", commands.copySession({ target, operationId: crypto.randomUUID() }));
}
