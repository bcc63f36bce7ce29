import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { toast } from "sonner";
import { commands, type SessionSummary } from "../bindings";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Refusal, Submit } from "../forms/controls";
import { FileListing } from "../forms/Plan";
import { useTask } from "../forms/useTask";
import { AGENT_NAMES } from "../i18n/agents";
import { sessionTitle } from "../i18n/format";
import { closeDialog } from "../state/dialog";
import { lookup } from "./queries";

/** `next` follows once the files are back. */
export function PutBackDialog({ session, next = closeDialog }: { session: SessionSummary; next?: () => void }) {
  const { target } = session;
  const agent = AGENT_NAMES[session.agent];
  const { data: plan, error } = useQuery(lookup("putBack", commands.previewPutBack, { target }));
  const task = useTask(
    () => commands.putBack({ target }),
    (_, isOpen) => {
      toast(t("putBack.done", { agent }), { description: sessionTitle(session) });
      if (isOpen) next();
    },
  );
  return (
    <Dialog title={t("putBack.title", { agent })} description={t("putBack.hint")} wide>
      <p className="dialog-subject truncate">{sessionTitle(session)}</p>
      {plan && <FileListing title={t("putBack.files", { count: plan.files.length })} files={plan.files} />}
      <Refusal error={error ?? task.error} />
      <DialogButtons isBusy={task.isBusy}>
        <Submit autoFocus blocked={!plan && t("form.needsPreview")} isBusy={task.isBusy} onClick={task.start}>
          {t("putBack.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}
