import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ChevronRight, ListFilter, Pin } from "lucide-react";
import { memo, type RefObject, useMemo, useState } from "react";
import { queries } from "../api/queries";
import type { Lifecycle, Parent, SessionOrder } from "../bindings";
import { AgentLabel } from "../components/AgentLabel";
import { Button } from "../components/Button";
import { EmptyState, ErrorState, InlineError, LoadingState } from "../components/EmptyState";
import { LIFECYCLE_ICONS, RELATION_ICONS } from "../components/icons";
import { WorkspaceLabel } from "../components/WorkspaceLabel";
import { ImportDialog } from "../deferred";
import { KeptMark, MissingFolderMark } from "../handback/marks";
import { formatBytes, formatNumber, formatWhen, sessionTitle } from "../i18n/format";
import { openDialog } from "../state/dialog";
import { isNarrowing, listOrder, setListFilter, useListFilter } from "../state/listing";
import { setCollapsed, usePreferences } from "../state/preferences";
import { asLiteral } from "../text/display";
import { RowTitle } from "../title/RowTitle";
import { useGroups } from "./groups";
import { Line } from "./Line";
import { List, type ListHandle } from "./List";
import { layOut, type Section, sectionAt } from "./layout";
import type { Lines } from "./lines";
import { headingEntry, LINE_HEIGHT, loadLines, locate, sessionEntry } from "./pages";

export function SessionList({ view, ref }: { view: Lifecycle; ref: RefObject<ListHandle | null> }) {
  const { groups, error, refetch } = useGroups(view);
  const collapsed = usePreferences((preferences) => preferences.collapsed);
  const order = usePreferences(listOrder);
  const arrangement = JSON.stringify([useListFilter(), order, usePreferences((preferences) => preferences.grouping)]);
  const { sections, length } = useMemo(() => layOut(groups ?? [], collapsed), [groups, collapsed]);
  const lines = useMemo<Lines>(
    () => ({
      length,
      groups: sections.map((section) => section.id),
      load: (first, last) => loadLines(sections, order, first, last),
    }),
    [sections, order, length],
  );
  const [top, setTop] = useState(0);
  const topSection = sectionAt(sections, top);
  const collapse = ({ start, id }: Section) => {
    ref.current?.reveal(start);
    setCollapsed(id, true);
  };

  if (!groups) return error ? <ErrorState error={error} retry={refetch} /> : <LoadingState />;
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
      <List
        ref={ref}
        label={t(`view.${view}`)}
        lines={lines}
        lineHeight={LINE_HEIGHT}
        inset={30}
        resetKey={arrangement}
        onScroll={setTop}
      >
        {(index) => {
          const section = sectionAt(sections, index) as Section;
          const Kind = index === section.start ? HeadingLine : SessionLine;
          return <Kind key={index} order={order} lines={lines} section={section} index={index} />;
        }}
      </List>
    </>
  );
}

function EmptyView({ view }: { view: Lifecycle }) {
  const { data: status } = useQuery(queries.syncStatus());
  if (useListFilter(isNarrowing)) {
    return (
      <EmptyState icon={ListFilter} title={t("listing.noMatch")}>
        <Button onClick={() => setListFilter({})}>{t("action.clearFilters")}</Button>
      </EmptyState>
    );
  }
  if (view === "active" && (!status?.scanned || status.reading)) return <LoadingState label={t("sync.scanning")} />;
  return (
    <EmptyState icon={LIFECYCLE_ICONS[view]} title={t(`empty.${view}`)} hint={t(`empty.${view}Hint`)}>
      {view === "active" && <Button onClick={() => openDialog(<ImportDialog />)}>{t("action.import")}</Button>}
    </EmptyState>
  );
}

interface SectionLineProps {
  order: SessionOrder;
  lines: Lines;
  section: Section;
  index: number;
}

function Heading({ name, count, workspace }: Section) {
  return (
    <>
      <ChevronRight className="chevron" />
      <span className="truncate name">{name}</span>
      {workspace && <MissingFolderMark workspaceId={workspace.workspaceId} />}
      <span className="muted">{formatNumber(count)}</span>
    </>
  );
}

const HeadingLine = memo(function HeadingLine({ lines, section, index }: SectionLineProps) {
  const { workspace, isCollapsed } = section;
  const entry = useMemo(() => headingEntry(section), [section]);
  return (
    <Line
      className="line heading"
      {...{ lines, index, entry }}
      aria-level={1}
      aria-expanded={!isCollapsed}
      title={workspace?.root ? asLiteral(workspace.root) : undefined}
    >
      <Heading {...section} />
    </Line>
  );
});

const SessionLine = memo(function SessionLine({ order, lines, section, index }: SectionLineProps) {
  const offset = index - section.start - 1;
  const { query, inPage } = locate(section, order, offset);
  const { data: page, error, refetch } = useQuery(query);
  const session = page?.[inPage];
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
        {order === "size" && <span>{formatBytes(session.bytes)}</span>}
        {!section.workspace && <WorkspaceLabel id={session.workspaceId} />}
        {session.pinned && <Pin role="img" aria-label={t("session.pinned")} />}
        {session.parent && <ParentMark {...session.parent} />}
        <KeptMark session={session} />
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
    <div className="line session" aria-hidden={!error}>
      {error ? <InlineError error={error} retry={retry} /> : <span className="skeleton" />}
    </div>
  );
}
