import { t } from "i18next";
import { toast } from "sonner";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { announce, attempt } from "../actions/operations";
import type { Subject } from "../actions/subject";
import { errorCode } from "../api/errors";
import { onHint, refreshAfterChange } from "../api/follow";
import { commands, type GenerateTitles, type OfferedModel, type SessionLink } from "../bindings";
import { TitlesDialog } from "../deferred";
import { sessionTitle } from "../i18n/format";
import { openSettings } from "../settings/openSettings";
import { openDialog } from "../state/dialog";
import { describeDestination, showModelError } from "./models";

/** The operation that is making a title, by target key. */
export const useTitling = create<Record<string, string | undefined>>(() => ({}));

/** The destinations that the user has agreed to send prompts to. */
const useAgreed = create<Record<string, boolean>>()(persist(() => ({}), { name: "title-destinations" }));

export function cancelTitles(operationId: string) {
  return attempt(commands.cancelOperation({ operationId }));
}

/** Asks before the first title from each destination. Later ones name it in their toast. */
export async function titleOne(session: SessionLink) {
  const plan = await attempt(commands.planTitles({ selection: { targets: [session.target] } }));
  if (!plan) return;
  const [model] = plan.models;
  if (!model) return openSettings("models");
  const receiver = `${model.origin} ${model.destination}`;
  const run = () => {
    useAgreed.setState({ [receiver]: true });
    return makeTitle(session, model);
  };
  if (useAgreed.getState()[receiver]) return run();
  const one = { ...plan, sessions: 1, skipped: 0 };
  openDialog(<TitlesDialog plan={one} subject={sessionTitle(session)} onConfirm={run} />);
}

export async function titleMany({ selection }: Subject, onlyUntitled = false) {
  const plan = await attempt(commands.planTitles({ selection, onlyUntitled }));
  if (!plan) return;
  if (plan.sessions > 0) {
    openDialog(<TitlesDialog plan={plan} onConfirm={() => makeTitles({ selection, onlyUntitled }, plan.sessions)} />);
  } else if (plan.withoutModel > 0) openSettings("models");
  else toast(t("ai.nothing"));
}

/** Keeps a toast with a Cancel button up while `request` runs. */
async function whileCancellable(
  message: string,
  description: string | undefined,
  request: (operationId: string, show: (message: string) => void) => Promise<void>,
) {
  const id = crypto.randomUUID();
  const action = {
    label: t("common.cancel"),
    onClick: (event: { preventDefault: () => void }) => {
      // The toast stays until the run has really ended.
      event.preventDefault();
      void cancelTitles(id);
    },
  };
  const show = (text: string) => toast.loading(text, { id, description, action });
  show(message);
  try {
    await request(id, show);
  } catch (error) {
    if (errorCode(error) !== "cancelled") throw error;
  } finally {
    toast.dismiss(id);
    refreshAfterChange();
  }
}

function makeTitle({ target, targetKey }: SessionLink, model: OfferedModel) {
  const sentTo = t("ai.sentTo", { destination: describeDestination(model) });
  return whileCancellable(t("ai.titling"), sentTo, async (operationId) => {
    useTitling.setState({ [targetKey]: operationId });
    try {
      const { title } = await commands.generateTitle({ target, operationId });
      announce("rename", { operationId, changed: 1, failures: [] }, title ?? undefined);
    } finally {
      useTitling.setState({ [targetKey]: undefined });
    }
  }).catch(showModelError);
}

function makeTitles(params: GenerateTitles, total: number) {
  return whileCancellable(t("ai.progress", { done: 0, total }), undefined, async (operationId, show) => {
    const stop = onHint((hint) => {
      if (hint.method !== "operation_progress" || hint.params.operationId !== operationId) return;
      // The same hint also counts the selection as it is resolved.
      if (hint.params.progress.total <= total) show(t("ai.progress", { ...hint.params.progress }));
    });
    const report = await commands.generateTitles({ ...params, operationId }).finally(stop);
    if (report.cancelled && report.changed === 0) toast(t("error.cancelled"));
    else announce("rename", report, report.cancelled ? t("ai.restCancelled") : undefined);
  }).catch(showModelError);
}
