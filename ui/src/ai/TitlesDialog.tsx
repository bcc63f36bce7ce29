import "./ai.css";

import { t } from "i18next";
import type { TitlePlan } from "../bindings";
import { Button } from "../components/Button";
import { Dialog, DialogButtons } from "../components/Dialog";
import { closeDialog } from "../state/dialog";
import { describeDestination } from "./models";

interface TitlesDialogProps {
  plan: TitlePlan;
  /** The conversation's name, if it is just one. */
  subject?: string;
  onConfirm: () => unknown;
}

/** Says which prompts go where, before any is sent. */
export function TitlesDialog({ plan, subject, onConfirm }: TitlesDialogProps) {
  const accept = () => {
    closeDialog();
    onConfirm();
  };
  return (
    <Dialog role="alertdialog" title={t("ai.confirm", { count: plan.sessions })} description={t("ai.whatIsSent")}>
      {subject && <p className="dialog-subject truncate">{subject}</p>}
      <ul className="destinations">
        {plan.models.map((model) => (
          <li key={model.model}>
            <span className="truncate grow">{model.model}</span>
            <span className="muted">{describeDestination(model)}</span>
          </li>
        ))}
      </ul>
      {plan.skipped > 0 && <p className="muted">{t("ai.skipped", { count: plan.skipped })}</p>}
      {plan.withoutModel > 0 && <p className="muted">{t("ai.withoutModel", { count: plan.withoutModel })}</p>}
      <DialogButtons>
        <Button tone="primary" autoFocus onClick={accept}>
          {t("ai.generate", { count: plan.sessions })}
        </Button>
      </DialogButtons>
    </Dialog>
  );
}
