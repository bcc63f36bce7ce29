import "./storage.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { commands, type SessionLink, type StorageUsage } from "../../bindings";
import { AgentLabel } from "../../components/AgentLabel";
import { Button } from "../../components/Button";
import { ErrorState, LoadingState } from "../../components/EmptyState";
import { lookup } from "../../handback/queries";
import { AGENT_NAMES } from "../../i18n/agents";
import { formatBytes, sessionTitle } from "../../i18n/format";
import { closeDialog, openDialog } from "../../state/dialog";
import { openSession, showView } from "../../state/navigation";
import { BundleDialog } from "../../transfer/BundleDialog";
import { SettingsRow, SettingsSection } from "../SettingsSection";

const PARTS = ["database", "index", "vault", "other"] as const;

function show(session: SessionLink) {
  closeDialog();
  openSession(session);
}

function showTrash() {
  closeDialog();
  showView("trashed");
}

export function StoragePane() {
  const { data: usage, error, refetch } = useQuery(lookup("storage", commands.storageUsage, {}));
  if (!usage) return error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />;
  return (
    <>
      <SettingsSection
        title={t("storage.total", { size: formatBytes(PARTS.reduce((sum, part) => sum + usage[part], 0)) })}
        hint={usage.folder}
        actions={<Button onClick={() => openDialog(<BundleDialog />)}>{t("action.backUp")}</Button>}
      >
        <Parts {...usage} />
        {usage.trash > 0 && (
          <SettingsRow name={t("view.trashed")} hint={t("storage.trash", { size: formatBytes(usage.trash) })}>
            <Button onClick={showTrash}>{t("storage.showTrash")}</Button>
          </SettingsRow>
        )}
      </SettingsSection>
      {usage.agents.length > 0 && (
        <>
          <SettingsSection title={t("storage.agents")}>
            {usage.agents.map(({ agent, sessions, history, vault }) => (
              <SettingsRow key={agent} name={AGENT_NAMES[agent]} hint={t("session.count", { count: sessions })}>
                <span className="facts muted">
                  {t("storage.share", { history: formatBytes(history), vault: formatBytes(vault) })}
                </span>
              </SettingsRow>
            ))}
          </SettingsSection>
          <SettingsSection title={t("storage.largest")}>
            {usage.largest.map(({ session, agent, history, vault }) => (
              <button key={session.targetKey} type="button" className="large-session" onClick={() => show(session)}>
                <span className="truncate grow">{sessionTitle(session)}</span>
                <span className="facts muted">
                  <AgentLabel agent={agent} />
                  <span>{formatBytes(history + vault)}</span>
                </span>
              </button>
            ))}
          </SettingsSection>
        </>
      )}
    </>
  );
}

function Parts(usage: StorageUsage) {
  return (
    <div className="storage-parts">
      <div aria-hidden>
        {PARTS.map((part) => (
          <span key={part} data-part={part} style={{ flexGrow: usage[part] }} />
        ))}
      </div>
      <dl>
        {PARTS.map((part) => (
          <div key={part} data-part={part}>
            <dt>{t(`storage.${part}`)}</dt>
            <dd className="muted">{formatBytes(usage[part])}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
