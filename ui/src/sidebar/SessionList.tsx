import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ChevronRight, Pin } from "lucide-react";
import { memo, type RefObject, useMemo, useState } from "react";
import { queries, queryClient, SESSIONS_PER_PAGE } from "../api/queries";
import type { Lifecycle, Parent, SessionSummary, Workspace } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { LIFECYCLE_ICONS, RELATION_ICONS } from "../components/icons";
import { formatNumber, formatWhen, sessionTitle, workspaceName } from "../i18n/format";
import { setCollapsed, usePreferences } from "../state/preferences";
import type { Entry } from "../state/selection";
import { RowTitle } from "../title/RowTitle";
import { Line } from "./Line";
import { List, type ListHandle } from "./List";
import { layOut, type Section, sectionAt } from "./layout";
import type { Lines } from "./lines";

const headingEntry = (workspace: Workspace): Entry => ({ key: `workspace ${workspace.workspaceId}`, workspace });
const sessionEntry = (session: SessionSummary, offset: number): Entry => ({ key: session.targetKey, session, offset });

function pageAt(lifecycle: Lifecycle, workspaceId: string, offset: number) {
  return queries.sessions({ lifecycle, workspaceId }, Math.floor(offset / SESSIONS_PER_PAGE));
}

async function loadLines(view: Lifecycle, sections: Section[], first: number, last: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const { workspace, start, rows } of sections) {
    if (start >= first && start <= last) entries.push(headingEntry(workspace));
    const from = Math.max(0, first - start - 1);
    let page: SessionSummary[] = [];
    for (let offset = from; offset < Math.min(rows, last - start); offset++) {
      const inPage = offset % SESSIONS_PER_PAGE;
      if (offset === from || inPage === 0)
        page = await queryClient.fetchQuery(pageAt(view, workspace.workspaceId, offset));
      if (page[inPage]) entries.push(sessionEntry(page[inPage], offset));
    }
  }
  return entries;
}

export function SessionList({ view, ref }: { view: Lifecycle; ref: RefObject<ListHandle | null> }) {
  const { data: workspaces, error, refetch } = useQuery(queries.workspaces(view));
  const collapsed = usePreferences((preferences) => preferences.collapsed);
  const { sections, length } = useMemo(() => layOut(workspaces ?? [], view, collapsed), [workspaces, view, collapsed]);
  const lines = useMemo<Lines>(
    () => ({ length, load: (first, last) => loadLines(view, sections, first, last) }),
    [view, sections, length],
  );
  const [top, setTop] = useState(0);
  const topSection = sectionAt(sections, top);
  const collapse = ({ start, workspace }: Section) => {
    ref.current?.reveal(start);
    setCollapsed(workspace.workspaceId, true);
  };

  if (!workspaces) return error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />;
  if (length === 0) return <EmptyView view={view} />;
  return (
    <>
      {topSection && top > topSection.start && (
        <button
          type="button"
          className="heading floating-heading"
          data-index={topSection.start}
          tabIndex={-1}
          onClick={() => collapse(topSection)}
        >
          <Heading {...topSection} />
        </button>
      )}
      <List ref={ref} label={t(`view.${view}`)} lines={lines} lineHeight={46} inset={30} onScroll={setTop}>
        {(index) => {
          const section = sectionAt(sections, index) as Section;
          const Kind = index === section.start ? HeadingLine : SessionLine;
          return <Kind key={index} view={view} lines={lines} section={section} index={index} />;
        }}
      </List>
    </>
  );
}

function EmptyView({ view }: { view: Lifecycle }) {
  const { data: status } = useQuery(queries.syncStatus());
  if (view === "active" && (!status?.scanned || status.reading)) return <LoadingState label={t("sync.scanning")} />;
  return <EmptyState icon={LIFECYCLE_ICONS[view]} title={t(`empty.${view}`)} hint={t(`empty.${view}Hint`)} />;
}

interface SectionLineProps {
  view: Lifecycle;
  lines: Lines;
  section: Section;
  index: number;
}

function Heading({ workspace }: Section) {
  return (
    <>
      <ChevronRight className="chevron" />
      <span className="truncate name">{workspaceName(workspace)}</span>
      <span className="muted">{formatNumber(workspace.sessions)}</span>
    </>
  );
}

const HeadingLine = memo(function HeadingLine({ lines, section, index }: SectionLineProps) {
  const { workspace, isCollapsed } = section;
  const entry = useMemo(() => headingEntry(workspace), [workspace]);
  return (
    <Line
      className="line heading"
      {...{ lines, index, entry }}
      aria-level={1}
      aria-expanded={!isCollapsed}
      title={workspace.root ?? undefined}
    >
      <Heading {...section} />
    </Line>
  );
});

const SessionLine = memo(function SessionLine({ view, lines, section, index }: SectionLineProps) {
  const offset = index - section.start - 1;
  const { data: page, error, refetch } = useQuery(pageAt(view, section.workspace.workspaceId, offset));
  const session = page?.[offset % SESSIONS_PER_PAGE];
  const entry = useMemo(() => session && sessionEntry(session, offset), [session, offset]);
  if (!session || !entry) return <Placeholder error={error} retry={refetch} />;
  return (
    <Line
      className="line session"
      {...{ lines, index, entry }}
      aria-level={2}
      aria-posinset={offset + 1}
      aria-setsize={section.rows}
    >
      <RowTitle session={session} />
      <div className="facts muted">
        <AgentLabel agent={session.agent} />
        <time>{formatWhen(session.updatedAt)}</time>
        {session.pinned && <Pin role="img" aria-label={t("session.pinned")} />}
        {session.parent && <ParentMark {...session.parent} />}
      </div>
    </Line>
  );
});

/** A fork or copy starts with its parent's title, so the row has to tell them apart. */
function ParentMark(parent: Parent) {
  const Icon = RELATION_ICONS[parent.relation];
  return <Icon role="img" aria-label={`${t(`relation.${parent.relation}`)} ${sessionTitle(parent)}`} />;
}

function Placeholder({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <div className="line session">
      {error ? <InlineError error={error} retry={retry} /> : <span className="skeleton" />}
    </div>
  );
}
