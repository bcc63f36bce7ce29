import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { queries } from "../api/queries";
import type { SearchRole } from "../bindings";
import { TextField } from "../components/TextField";
import { AGENT_NAMES, AGENTS } from "../i18n/agents";
import { workspaceName } from "../i18n/format";
import { ChoiceChip, FormChip, ToggleChip } from "./Chip";
import { setControls, useControls } from "./controls";
import { DateChip } from "./DateChip";

const ROLES: SearchRole[] = ["user", "assistant", "tool"];

export function Filters() {
  const { filter, options } = useControls();
  const { data: workspaces = [] } = useQuery(queries.workspaces("all"));
  return (
    <fieldset className="search-filters" aria-label={t("searchFilter.label")}>
      <ChoiceChip
        name={t("searchFilter.agent")}
        any={t("searchFilter.anyAgent")}
        choices={AGENTS.map((agent) => [agent, AGENT_NAMES[agent]])}
        value={filter.agent}
        onChoose={(agent) => setControls({ filter: { agent } })}
      />
      <ChoiceChip
        name={t("searchFilter.workspace")}
        any={t("searchFilter.anyWorkspace")}
        choices={workspaces.map((workspace) => [workspace.workspaceId, workspaceName(workspace)])}
        value={filter.workspaceId}
        onChoose={(workspaceId) => setControls({ filter: { workspaceId } })}
      />
      <DateChip />
      <ChoiceChip
        name={t("searchFilter.role")}
        any={t("searchFilter.anyRole")}
        choices={ROLES.map((role) => [role, t(`searchFilter.${role}`)])}
        value={options.role}
        onChoose={(role) => setControls({ options: { role } })}
      />
      <FormChip name={t("searchFilter.file")} chosen={options.file}>
        <label htmlFor="file-filter">{t("searchFilter.fileHint")}</label>
        <TextField
          id="file-filter"
          placeholder={t("searchFilter.fileExample")}
          value={options.file ?? ""}
          onText={(file) => setControls({ options: { file: file || undefined } })}
        />
      </FormChip>
      <ToggleChip
        name={t("searchFilter.noOutput")}
        isOn={options.toolOutput === false}
        onToggle={() => setControls({ options: { toolOutput: options.toolOutput === false ? undefined : false } })}
      />
      {!options.regex && (
        <ToggleChip
          name={t("searchFilter.insideWords")}
          isOn={!!options.insideWords}
          onToggle={() => setControls({ options: { insideWords: !options.insideWords || undefined } })}
        />
      )}
    </fieldset>
  );
}
