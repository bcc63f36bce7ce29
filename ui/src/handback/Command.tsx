import "./handback.css";

import { t } from "i18next";
import { useState } from "react";
import { showError } from "../actions/toasts";
import { commands, type Target } from "../bindings";
import { Button } from "../components/Button";
import { Refusal, Submit } from "../forms/controls";
import { useTask } from "../forms/useTask";
import { closeDialog } from "../state/dialog";
import { asLiteral } from "../text/display";

/** The command that resumes `target`, with the two ways to use it. It ends a dialog. */
export function Command({ command, target }: { command: string; target: Target }) {
  const [isCopied, setCopied] = useState(false);
  const terminal = useTask(
    () => commands.resumeCommand({ target, openTerminal: true }),
    (_, isOpen) => isOpen && closeDialog(),
  );
  return (
    <>
      <code className="shell-command selectable">{asLiteral(command)}</code>
      <Refusal error={terminal.error} />
      <footer className="dialog-buttons">
        <Button onClick={() => navigator.clipboard.writeText(command).then(() => setCopied(true), showError)}>
          <span aria-live="polite">{t(isCopied ? "common.copied" : "resume.copy")}</span>
        </Button>
        <Submit autoFocus isBusy={terminal.isBusy} onClick={terminal.start}>
          {t("resume.terminal")}
        </Submit>
      </footer>
    </>
  );
}
