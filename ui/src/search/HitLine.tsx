import { t } from "i18next";
import { memo, type ReactNode } from "react";
import type { SearchHit } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { useWorkspaceName } from "../components/WorkspaceLabel";
import { formatWhen } from "../i18n/format";
import { Line } from "../sidebar/Line";
import type { Lines } from "../sidebar/lines";
import type { Match } from "../state/navigation";
import { asProse } from "../text/display";
import { RowTitle } from "../title/RowTitle";

export interface HitEntry {
  key: string;
  session: SearchHit;
  match?: Match;
}

/** How much of a snippet may come before its first match, so that the match is never cut off below. */
const LEAD = 48;

function marked({ snippet, highlights }: SearchHit): ReactNode[] {
  const pieces: ReactNode[] = [];
  let position = 0;
  for (const { start, end } of highlights) {
    const before = asProse(snippet.slice(position, start));
    const isTooLong = position === 0 && before.length > LEAD;
    pieces.push(
      isTooLong ? `…${[...before].slice(-LEAD).join("")}` : before,
      <mark key={start}>{asProse(snippet.slice(start, end))}</mark>,
    );
    position = end;
  }
  return [...pieces, asProse(snippet.slice(position))];
}

interface HitLineProps {
  lines: Lines;
  index: number;
  entry: HitEntry;
}

export const HitLine = memo(function HitLine({ lines, index, entry }: HitLineProps) {
  const hit = entry.session;
  const workspace = useWorkspaceName(hit.workspaceId);
  const isTitleMatch = hit.messageId === null;
  const notes = [
    hit.lifecycle === "archived" && t("view.archived"),
    hit.parent && t("session.subagent"),
    hit.place?.retracted && t("history.retractedShort"),
    hit.place && hit.place.partKind !== "text" && t(`part.${hit.place.partKind}`),
    workspace,
  ];
  return (
    <Line className="line hit" {...{ lines, index, entry }} aria-level={1}>
      <RowTitle session={hit}>{isTitleMatch && marked(hit)}</RowTitle>
      {!isTitleMatch && <p className="snippet muted">{marked(hit)}</p>}
      <div className="facts muted">
        <AgentLabel agent={hit.agent} />
        <time>{formatWhen(hit.updatedAt)}</time>
        <span className="truncate">{notes.filter(Boolean).join(" · ")}</span>
      </div>
    </Line>
  );
});
