import "./handback.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ChevronsUpDown } from "lucide-react";
import { useId, useState } from "react";
import { queries } from "../api/queries";
import {
  type Agent,
  type Continuation,
  commands,
  type SessionSummary,
  type Target,
  type TurnPage,
  type TurnView,
} from "../bindings";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Refusal, Segments, Submit } from "../forms/controls";
import { PathField } from "../forms/PathField";
import { useTask } from "../forms/useTask";
import { AGENT_NAMES } from "../i18n/agents";
import { sessionTitle } from "../i18n/format";
import { openDialog } from "../state/dialog";
import { LOCAL_AGENTS } from "./agents";
import { Command } from "./Command";
import { lookup, useMissingFolder } from "./queries";

async function allTurns(target: Target): Promise<TurnView[]> {
  const turns: TurnView[] = [];
  let cursor: string | null = null;
  do {
    const page: TurnPage = await commands.listTurns({ target, cursor });
    turns.push(...page.turns);
    cursor = page.next;
  } while (cursor);
  return turns;
}

interface Choices {
  agent: Agent;
  turnId?: string;
  folder?: string;
  /** The same for a retry, which then finishes the same session, and new for other choices. */
  operationId: string;
}

export function ContinueDialog({ session }: { session: SessionSummary }) {
  const { target, workspaceId } = session;
  const [choices, setChoices] = useState<Choices>(() => ({
    agent: session.agent === "claude-code" ? "codex" : "claude-code",
    operationId: crypto.randomUUID(),
  }));
  const { data: workspaces } = useQuery(queries.workspaces("all"));
  const missing = useMissingFolder(workspaceId);
  const root = workspaces?.find((workspace) => workspace.workspaceId === workspaceId)?.root;
  const folder = choices.folder ?? root ?? session.project ?? "";

  const task = useTask(
    () => commands.continueIn({ ...choices, target, folder: folder || null }),
    // Without the command the new session is of little use, so it is shown even if the dialog was closed.
    (continuation) => openDialog(<Continued agent={choices.agent} {...continuation} />),
  );
  const choose = (change: Partial<Choices>) => {
    if (task.isBusy) return;
    setChoices({ ...choices, ...change, operationId: crypto.randomUUID() });
    task.clearError();
  };

  return (
    <Dialog title={t("continueIn.title")} description={t("continueIn.hint")} wide>
      <p className="dialog-subject truncate">{sessionTitle(session)}</p>
      <div className="form">
        <Segments
          label={t("continueIn.agent")}
          value={choices.agent}
          options={LOCAL_AGENTS}
          name={(agent) => AGENT_NAMES[agent]}
          onChange={(agent) => choose({ agent })}
        />
        <LastTurn target={target} value={choices.turnId} onChange={(turnId) => choose({ turnId })} />
        <PathField
          label={t("continueIn.folder")}
          placeholder={t("continueIn.usualFolder")}
          value={folder}
          pickers={["folder"]}
          onChange={(chosen) => choose({ folder: chosen })}
          onEnter={task.start}
        />
      </div>
      {missing?.root === folder ? <Refusal error text={t("continueIn.folderGone")} /> : <Refusal error={task.error} />}
      {task.progressBar}
      <DialogButtons isBusy={task.isBusy}>
        <Submit
          blocked={missing?.root === folder && t("continueIn.folderGone")}
          isBusy={task.isBusy}
          onClick={task.start}
        >
          {t("continueIn.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}

function LastTurn({
  target,
  value,
  onChange,
}: {
  target: Target;
  value?: string;
  onChange: (turnId?: string) => void;
}) {
  const { data: turns } = useQuery(lookup("turns", allTurns, target));
  const id = useId();
  return (
    <div className="labelled last-turn">
      <label htmlFor={id}>{t("continueIn.upTo")}</label>
      <select
        id={id}
        className="text-field"
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value || undefined)}
      >
        <option value="">{t("continueIn.whole")}</option>
        {turns?.map(({ turnId, preview, canFork }, index) => (
          <option key={turnId} value={turnId} disabled={!canFork}>
            {t(canFork ? "continueIn.turn" : "continueIn.unfinishedTurn", {
              number: index + 1,
              prompt: preview.slice(0, 70),
            })}
          </option>
        ))}
      </select>
      <ChevronsUpDown className="muted" />
    </div>
  );
}

function Continued({ agent, command, sourcePath, leftOut }: Continuation & { agent: Agent }) {
  const kinds = (["earlierTurns", "reasoning", "images", "shortened"] as const).filter((kind) => leftOut[kind] > 0);
  return (
    <Dialog
      title={t("continueIn.done", { agent: AGENT_NAMES[agent] })}
      description={t(kinds.length > 0 ? "continueIn.leftOut" : "continueIn.complete")}
      wide
    >
      {kinds.length > 0 && (
        <ul className="left-out">
          {kinds.map((kind) => (
            <li key={kind}>{t(`continueIn.${kind}`, { count: leftOut[kind] })}</li>
          ))}
        </ul>
      )}
      <Command command={command} target={{ sessionPath: sourcePath }} />
    </Dialog>
  );
}
