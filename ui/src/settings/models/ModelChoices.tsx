import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { X } from "lucide-react";
import { Choice } from "../../ai/Choice";
import { ModelPicker } from "../../ai/ModelPicker";
import { changeModels, showModelError } from "../../ai/models";
import { queries } from "../../api/queries";
import { commands, type ModelSettingsView } from "../../bindings";
import { IconButton } from "../../components/Button";
import { workspaceName } from "../../i18n/format";
import { SettingsRow, SettingsSection } from "../SettingsSection";

function choose(model: string | undefined, workspaceId?: string) {
  return changeModels(commands.chooseModel({ model, workspaceId })).catch(showModelError);
}

/** The default model, and the workspaces that use another. */
export function ModelChoices({ settings: { defaultModel, workspaceModels, models } }: { settings: ModelSettingsView }) {
  const workspaces = (useQuery(queries.workspaces("all")).data ?? []).map((workspace) => ({
    value: workspace.workspaceId,
    label: workspaceName(workspace),
    model: workspaceModels.find((chosen) => chosen.workspaceId === workspace.workspaceId)?.model,
  }));
  const others = workspaces.filter((workspace) => !workspace.model);
  const addOverride = others.length > 0 && (
    <Choice tone="link" options={others} onChoose={(id) => choose(defaultModel ?? models[0]?.model, id)}>
      {t("models.override")}
    </Choice>
  );
  return (
    <SettingsSection title={t("models.inUse")} actions={addOverride}>
      <SettingsRow name={t("models.default")} hint={t("models.defaultHint")}>
        <ModelPicker label={t("models.default")} value={defaultModel} onChoose={(model) => choose(model)} />
      </SettingsRow>
      {workspaces.map(
        ({ value: id, label: name, model }) =>
          model && (
            <SettingsRow key={id} name={name} hint={t("models.overrideHint")}>
              <IconButton icon={X} label={t("models.useDefault", { name })} onClick={() => choose(undefined, id)} />
              <ModelPicker label={name} value={model} onChoose={(chosen) => choose(chosen, id)} />
            </SettingsRow>
          ),
      )}
    </SettingsSection>
  );
}
