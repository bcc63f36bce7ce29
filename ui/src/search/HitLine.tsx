import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import type { ReactNode } from "react";
import { queries } from "../api/queries";
import type { SearchHit } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { formatWhen, workspaceName } from "../i18n/format";
import { Line } from "../sidebar/Line";
import type { Lines } from "../sidebar/lines";
import type { Match } from "../state/navigation";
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
    const before = snippet.slice(position, start);
    const isTooLong = position === 0 && before.length > LEAD;
    pieces.push(
      isTooLong ? `…${[...before].slice(-LEAD).join("")}` : before,
      <mark key={start}>{snippet.slice(start, end)}</mark>,
    );
    position = end;
  }
  return [...pieces, snippet.slice(position)];
}

export function HitLine({ lines, index, entry }: { lines: Lines; index: number; entry: HitEntry }) {
  const hit = entry.session;
  const { data: workspace } = useQuery({
    ...queries.workspaces("all"),
    select: (workspaces) => workspaces.find((it) => it.workspaceId === hit.workspaceId),
  });
  const isTitleMatch = hit.messageId === null;
  const notes = [
    hit.lifecycle === "archived" && t("view.archived"),
    hit.parent && t("session.subagent"),
    hit.place?.retracted && t("history.retractedShort"),
    hit.place && hit.place.partKind !== "text" && t(`part.${hit.place.partKind}`),
    workspace && workspaceName(workspace),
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
}
