import { t } from "i18next";
import { useState } from "react";
import { errorMessage } from "../api/errors";
import type { Failure } from "../bindings";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { sessionTitle } from "../i18n/format";

const PAGE = 100;

export function FailuresDialog({ failures, description }: { failures: Failure[]; description?: string }) {
  const [shown, setShown] = useState(PAGE);
  return (
    <Dialog
      title={t("dialog.failures")}
      description={description ?? t("toast.failures", { count: failures.length })}
      wide
    >
      <ul className="dialog-list selectable">
        {failures.slice(0, shown).map((failure) => (
          <li key={JSON.stringify(failure.target)}>
            <bdi>{sessionTitle(failure)}</bdi>
            <span className="muted">{errorMessage(failure.error)}</span>
          </li>
        ))}
      </ul>
      {shown < failures.length && <Button onClick={() => setShown(shown + PAGE)}>{t("common.showMore")}</Button>}
    </Dialog>
  );
}
