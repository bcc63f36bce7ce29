import "./sources.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Plus, TriangleAlert, X } from "lucide-react";
import { useRef, useState } from "react";
import { attempt } from "../../actions/operations";
import { keys, queryClient } from "../../api/queries";
import { type Agent, commands, type SourceView } from "../../bindings";
import { Button, IconButton } from "../../components/Button";
import { InlineError, LoadingState } from "../../components/EmptyState";
import { ProblemsDialog } from "../../dialogs/ProblemsDialog";
import { Refusal, Segments, Submit, Switch } from "../../forms/controls";
import { PathField } from "../../forms/PathField";
import { useTask } from "../../forms/useTask";
import { LOCAL_AGENTS } from "../../handback/agents";
import { AGENT_NAMES } from "../../i18n/agents";
import { formatBytes } from "../../i18n/format";
import { openDialog } from "../../state/dialog";
import { asLiteral } from "../../text/display";
import { ImportDialog } from "../../transfer/ImportDialog";
import { changePreferences, useLibraryPreferences } from "../general/preferences";
import { SettingsRow, SettingsSection } from "../SettingsSection";

/** The counts change with the sync, as the problems do. */
const SOURCES = { queryKey: [...keys.problems, "sources"], queryFn: () => commands.listSources({}), gcTime: 0 };

const readAgain = () => queryClient.invalidateQueries(SOURCES);

export function SourcesPane() {
  const { data, error, refetch } = useQuery(SOURCES);
  const preferences = useLibraryPreferences();
  const [isAdding, setAdding] = useState(false);
  const addButton = useRef<HTMLButtonElement>(null);
  const stopAdding = () => {
    setAdding(false);
    addButton.current?.focus();
  };
  // The vault's rows would otherwise push the buttons below them from under the pointer.
  if (preferences.isPending) return <LoadingState />;
  return (
    <>
      <Vault />
      <SettingsSection
        title={t("sources.folders")}
        hint={t("sources.foldersHint")}
        actions={
          <Button ref={addButton} aria-expanded={isAdding} onClick={() => setAdding(!isAdding)}>
            <Plus />
            {t("sources.add")}
          </Button>
        }
      >
        {isAdding && <NewSource onDone={stopAdding} />}
        {error && <InlineError error={error} retry={refetch} />}
        {data?.sources.map((source) => (
          <Source key={`${source.agent} ${source.path}`} {...source} />
        ))}
      </SettingsSection>
      <SettingsSection
        title={t("sources.exports")}
        hint={t("import.hint")}
        actions={<Button onClick={() => openDialog(<ImportDialog />)}>{t("action.import")}</Button>}
      />
    </>
  );
}

function describe({ enabled, exists, sessions, bytes }: SourceView): string {
  if (!enabled) return t("sources.off");
  return exists ? `${t("session.count", { count: sessions })} · ${formatBytes(bytes)}` : t("sources.absent");
}

function Source(source: SourceView) {
  const { agent, path, enabled, added, problems } = source;
  const name = AGENT_NAMES[agent];
  return (
    <SettingsRow name={name} hint={<span className="selectable">{asLiteral(path)}</span>}>
      {problems > 0 && (
        <Button tone="link" onClick={() => openDialog(<ProblemsDialog />)}>
          <TriangleAlert />
          {t("problems.count", { count: problems })}
        </Button>
      )}
      <span className="facts muted source-facts">{describe(source)}</span>
      {added && (
        <IconButton
          icon={X}
          label={t("sources.remove", { path })}
          onClick={() => attempt(commands.removeSource({ agent, path })).then(readAgain)}
        />
      )}
      <Switch
        label={t("sources.read", { agent: name, path })}
        checked={enabled}
        onChange={(wanted) => attempt(commands.setSourceEnabled({ agent, path, enabled: wanted })).then(readAgain)}
      />
    </SettingsRow>
  );
}

function NewSource({ onDone }: { onDone: () => void }) {
  const [agent, setAgent] = useState<Agent>("claude-code");
  const [path, setPath] = useState("");
  const task = useTask(() => commands.addSource({ agent, path }).then(readAgain), onDone);
  return (
    <div className="form new-source">
      <Segments
        label={t("continueIn.agent")}
        value={agent}
        options={LOCAL_AGENTS}
        name={(option) => AGENT_NAMES[option]}
        onChange={setAgent}
      />
      <PathField
        autoFocus
        label={t("sources.folder")}
        placeholder={t("sources.placeholder")}
        value={path}
        pickers={["folder"]}
        onChange={setPath}
        onEnter={task.start}
      />
      <Refusal error={task.error} />
      <div className="dialog-buttons">
        <Button onClick={onDone}>{t("common.cancel")}</Button>
        <Submit blocked={!path && t("form.needsPath")} isBusy={task.isBusy} onClick={task.start}>
          {t("sources.addAction")}
        </Submit>
      </div>
    </div>
  );
}

function Vault() {
  const { data, error, refetch } = useLibraryPreferences();
  const keep = (agent: Agent, isKept: boolean) => {
    const others = data?.unkeptAgents.filter((other) => other !== agent) ?? [];
    changePreferences({ unkeptAgents: isKept ? others : [...others, agent] });
  };
  return (
    <SettingsSection title={t("sources.vault")} hint={t("sources.vaultHint")}>
      {error && <InlineError error={error} retry={refetch} />}
      {data?.expiringAgents.map((agent) => {
        const label = t("sources.keep", { agent: AGENT_NAMES[agent] });
        return (
          <SettingsRow key={agent} name={label}>
            <Switch label={label} checked={!data.unkeptAgents.includes(agent)} onChange={(on) => keep(agent, on)} />
          </SettingsRow>
        );
      })}
    </SettingsSection>
  );
}
