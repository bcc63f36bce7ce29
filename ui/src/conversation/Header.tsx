import { t } from "i18next";
import { ActionButtons, MenuButton } from "../actions/ActionButtons";
import { ITEM_GROUPS } from "../actions/menu";
import { type Context, subjectOf } from "../actions/subject";
import { TitlingMark } from "../ai/Busy";
import type { SessionLink, SessionSummary } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { formatDate, formatDays, sessionTitle } from "../i18n/format";
import { asLiteral } from "../text/display";
import { EditableTitle } from "../title/EditableTitle";
import { startEditing } from "../title/editing";
import { shortFolder } from "./paths";
import { ReadingButtons } from "./ReadingButtons";

/** The title shows at once, from the link; the rest follows with the summary. */
export function Header({ link, summary }: { link: SessionLink; summary?: SessionSummary }) {
  const session = summary ?? link;
  const context: Context = { sessions: summary && subjectOf([summary]), place: "header" };
  return (
    <header className="conversation-header">
      <div className="conversation-about">
        <h1>
          <EditableTitle targetKey={link.targetKey} place="header">
            <button
              type="button"
              className="truncate"
              title={t("action.rename")}
              onClick={() => startEditing(session, "header")}
            >
              {sessionTitle(session)}
            </button>
          </EditableTitle>
          <TitlingMark targetKey={link.targetKey} />
        </h1>
        <div className="facts muted selectable">{summary && <Facts {...summary} />}</div>
      </div>
      <ReadingButtons />
      {!summary?.canChat && <ActionButtons ids={["continueHere"]} context={context} />}
      <ActionButtons ids={["resume", "move", "archive"]} context={context} />
      <MenuButton context={context} groups={[...ITEM_GROUPS, "reading"]} />
    </header>
  );
}

function Facts({ agent, project, model, userMessages, createdAt, updatedAt, usage }: SessionSummary) {
  const tokens = usage.input + usage.cached + usage.output;
  return (
    <>
      <AgentLabel agent={agent} />
      {model && <span className="truncate">{asLiteral(model)}</span>}
      <time title={t("reading.dates", { start: formatDate(createdAt), end: formatDate(updatedAt) })}>
        {formatDays(createdAt, updatedAt)}
      </time>
      {userMessages > 0 && <span>{t("session.prompts", { count: userMessages })}</span>}
      {tokens > 0 && <span title={t("reading.usage", { ...usage })}>{t("reading.tokens", { tokens })}</span>}
      {project && (
        <span className="truncate project" title={asLiteral(project)}>
          {asLiteral(shortFolder(project))}
        </span>
      )}
    </>
  );
}
