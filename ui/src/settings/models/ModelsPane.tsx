import "./models.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Plus } from "lucide-react";
import { useState } from "react";
import { describeDestination, modelSettings } from "../../ai/models";
import type { ModelSettingsView } from "../../bindings";
import { Button } from "../../components/Button";
import { ErrorState, LoadingState } from "../../components/EmptyState";
import { SettingsRow, SettingsSection } from "../SettingsSection";
import { ModelChoices } from "./ModelChoices";
import { type Editing, ProviderEditor } from "./ProviderEditor";

const CUSTOM: Editing = {
  isNew: true,
  provider: { name: "", kind: "openai", base_url: "", api_key_env: null, context_window: null },
};

export function ModelsPane() {
  const { data: settings, error, refetch } = useQuery(modelSettings());
  const [editing, edit] = useState<Editing>();
  if (error) return <ErrorState error={error} retry={refetch} />;
  if (!settings) return <LoadingState />;
  if (editing) {
    const taken = settings.providers.map((provider) => provider.name);
    return <ProviderEditor {...editing} taken={taken} onDone={() => edit(undefined)} />;
  }
  return (
    <>
      {settings.models.length > 0 && <ModelChoices settings={settings} />}
      <Providers settings={settings} edit={edit} />
      <ReasonixModels {...settings} />
    </>
  );
}

function Providers({ settings, edit }: { settings: ModelSettingsView; edit: (editing: Editing) => void }) {
  const { providers, presets, models } = settings;
  return (
    <>
      {providers.length > 0 && (
        <SettingsSection title={t("models.providers")}>
          {providers.map((provider) => (
            <SettingsRow
              key={provider.name}
              name={provider.name}
              hint={`${provider.base_url} · ${t("models.count", { count: provider.models?.length ?? 0 })}`}
            >
              <Button aria-label={t("provider.edit", { name: provider.name })} onClick={() => edit({ provider })}>
                {t("models.edit")}
              </Button>
            </SettingsRow>
          ))}
        </SettingsSection>
      )}
      <SettingsSection title={t(models.length > 0 ? "models.add" : "models.first")} hint={t("models.addHint")}>
        <div className="presets">
          {presets.map(({ label, provider, usualKeyVariable }) => (
            <button key={label} type="button" onClick={() => edit({ isNew: true, provider, usualKeyVariable })}>
              <strong>{label}</strong>
              <span className="muted">{t(usualKeyVariable ? "models.needsKey" : "models.needsNoKey")}</span>
            </button>
          ))}
          <button type="button" onClick={() => edit(CUSTOM)}>
            <strong>
              <Plus />
              {t("models.custom")}
            </strong>
            <span className="muted">{t("models.customHint")}</span>
          </button>
        </div>
      </SettingsSection>
    </>
  );
}

function ReasonixModels({ models }: ModelSettingsView) {
  const offered = models.filter((model) => model.origin === "reasonix");
  if (offered.length === 0) return null;
  return (
    <SettingsSection title={t("models.reasonix")} hint={t("models.reasonixHint")}>
      {offered.map((model) => (
        <SettingsRow key={model.model} name={model.model} hint={describeDestination(model)} />
      ))}
    </SettingsSection>
  );
}
