import "./plugins.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Puzzle } from "lucide-react";
import { changeModels, modelSettings, showModelError } from "../../ai/models";
import { commands, type PluginInfo } from "../../bindings";
import { Button } from "../../components/Button";
import { EmptyState, ErrorState, LoadingState } from "../../components/EmptyState";
import { SettingsSection } from "../SettingsSection";

export function PluginsPane() {
  const { data: settings, error, refetch } = useQuery({ ...modelSettings(), refetchOnMount: "always" });
  if (error) return <ErrorState error={error} retry={refetch} />;
  if (!settings) return <LoadingState />;
  if (settings.plugins.length === 0) {
    return <EmptyState icon={Puzzle} title={t("plugins.none")} hint={t("plugins.noneHint")} />;
  }
  return (
    <SettingsSection title={t("plugins.installed")} hint={t("plugins.warning")}>
      {settings.plugins.map((plugin) => (
        <Plugin key={plugin.folder} {...plugin} />
      ))}
    </SettingsSection>
  );
}

function Plugin({ name, version, description, fingerprint, approved, problem, ...plugin }: PluginInfo) {
  const facts = {
    folder: [plugin.folder],
    command: plugin.command,
    variables: plugin.variables,
    dependencies: plugin.dependencies,
    models: plugin.models,
  };
  const toggle = (fingerprint: string) =>
    changeModels(commands.approvePlugin({ fingerprint, approved: !approved })).catch(showModelError);
  return (
    <article className="plugin" aria-label={name} data-approved={approved}>
      <header>
        <strong className="truncate">{name}</strong>
        <span className="muted grow">{version}</span>
        <span role="status">{t(approved ? "plugins.approved" : "plugins.notApproved")}</span>
        {fingerprint && (
          <Button tone={approved ? "plain" : "primary"} onClick={() => toggle(fingerprint)}>
            {t(approved ? "plugins.revoke" : "plugins.approve")}
          </Button>
        )}
      </header>
      {description && <p className="muted">{description}</p>}
      {problem && <p className="plugin-problem">{problem}</p>}
      <dl className="selectable">
        {(Object.keys(facts) as (keyof typeof facts)[]).map((fact) => (
          <div key={fact}>
            <dt className="muted">{t(`plugins.${fact}`)}</dt>
            <dd>
              {facts[fact].length === 0 && t("plugins.nothing")}
              {facts[fact].map((value, index) => (
                <code key={index}>{value}</code>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </article>
  );
}
