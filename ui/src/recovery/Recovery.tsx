import "./recovery.css";

import { useMutation, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { DatabaseBackup, DatabaseZap } from "lucide-react";
import { errorCode, errorMessage } from "../api/errors";
import { commands, type Damage, type RecoveryReport } from "../bindings";
import { Button } from "../components/Button";
import { EmptyState } from "../components/EmptyState";
import { formatDate } from "../i18n/format";

/** Takes the whole window once the library cannot be used. */
export default function Recovery({ failure }: { failure: unknown }) {
  const { data, isPending } = useQuery({ queryKey: ["condition"], queryFn: commands.libraryCondition });
  const recovery = useMutation({
    mutationFn: commands.recoverLibrary,
    // It was found sound after all, and is open again.
    onError: (error) => errorCode(error) === "invalid_input" && location.reload(),
  });
  if (recovery.data) return <Recovered report={recovery.data} />;
  if (data?.damage) {
    return <Offer damage={data.damage} isBusy={recovery.isPending} error={recovery.error} recover={recovery.mutate} />;
  }
  if (isPending || recovery.isPending) return null;
  return <EmptyState icon={DatabaseZap} role="alert" title={t("empty.noLibrary")} hint={errorMessage(failure)} />;
}

interface OfferProps {
  damage: Damage;
  isBusy: boolean;
  error: unknown;
  recover: () => void;
}

function Offer({ damage: { database, backupAt }, isBusy, error, recover }: OfferProps) {
  const action = backupAt === null ? t("recovery.rebuild") : t("recovery.restore");
  return (
    <section className="recovery" role="alert">
      <DatabaseZap />
      <h1>{t("recovery.title")}</h1>
      <p>{t("recovery.stopped")}</p>
      <code>{database}</code>
      <p>{backupAt === null ? t("recovery.noBackup") : t("recovery.backup", { when: formatDate(backupAt) })}</p>
      <p className="muted">{t("recovery.plan")}</p>
      <Button tone="primary" disabled={isBusy} onClick={() => recover()}>
        {isBusy ? t("recovery.busy") : action}
      </Button>
      {error != null && <p className="refusal">{errorMessage(error)}</p>}
    </section>
  );
}

function Recovered({ report: { keptIn, backupAt, upToDate, emptied } }: { report: RecoveryReport }) {
  const fallback = backupAt === null ? t("recovery.afresh") : t("recovery.asOf", { when: formatDate(backupAt) });
  return (
    <section className="recovery" role="status">
      <DatabaseBackup />
      <h1>{t("recovery.done")}</h1>
      <p>{upToDate ? t("recovery.upToDate") : fallback}</p>
      {emptied > 0 && <p>{t("recovery.emptied", { count: emptied })}</p>}
      <p className="muted">{t("recovery.keptIn")}</p>
      <code>{keptIn}</code>
      <Button tone="primary" autoFocus onClick={() => location.reload()}>
        {t("recovery.open")}
      </Button>
    </section>
  );
}
