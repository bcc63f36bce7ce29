import { t } from "i18next";
import { queries, queryClient } from "../api/queries";
import type { Lifecycle, Selection, Workspace } from "../bindings";
import { sessionTitle } from "../i18n/format";
import { searchScope } from "../search/controls";
import { canPlaceByHand, useListFilter } from "../state/listing";
import { useNavigation } from "../state/navigation";
import { type Entry, isSelected, type SessionRow, useSelection } from "../state/selection";

/** The sessions that an action applies to. */
export interface Subject {
  selection: Selection;
  /** Empty when the subject is a whole view or search. */
  rows: SessionRow[];
  /** Unknown for all the results of a search. */
  count?: number;
  lifecycles: Lifecycle[];
}

/** What an action is invoked on. */
export interface Context {
  sessions?: Subject;
  workspace?: Workspace;
  /** A single session's position in its workspace. */
  offset?: number;
  place?: "list" | "header";
}

export function subjectOf(rows: SessionRow[]): Subject {
  const lifecycles = [...new Set(rows.map((row) => row.lifecycle))];
  return { selection: { targets: rows.map((row) => row.target) }, rows, count: rows.length, lifecycles };
}

/** Everything in a view, or all that a search finds in it. */
export function subjectOfView(view: Lifecycle, query = "", except: string[] = []): Subject {
  if (query) {
    const lifecycles: Lifecycle[] = view === "active" ? ["active", "archived"] : [view];
    return { selection: { ...searchScope(view), query, except }, rows: [], lifecycles };
  }
  const filter = useListFilter.getState();
  const workspaces = queryClient.getQueryData(queries.workspaces(view, filter).queryKey) ?? [];
  const count = workspaces.reduce((sum, workspace) => sum + workspace.sessions, 0) - except.length;
  return { selection: { filter: { ...filter, lifecycle: view }, except }, rows: [], count, lifecycles: [view] };
}

export function selectedSubject(): Subject | undefined {
  const { rows, all } = useSelection.getState();
  const { view, query } = useNavigation.getState();
  const subject = all ? subjectOfView(view, query, [...rows.keys()]) : subjectOf([...rows.values()]);
  return subject.count === 0 ? undefined : subject;
}

/** As in a file manager, a line inside the selection stands for all of it. */
export function contextOfEntry(entry: Entry): Context {
  if (!entry.session) return { workspace: entry.workspace, place: "list" };
  const selected = isSelected(useSelection.getState(), entry.key) ? selectedSubject() : undefined;
  if (selected && selected.rows.length !== 1) return { sessions: selected, place: "list" };
  return { sessions: subjectOf([entry.session]), offset: canPlaceByHand() ? entry.offset : undefined, place: "list" };
}

/** The session that `subject` consists of, if it is just one. */
export function single(subject?: Subject): SessionRow | undefined {
  return subject?.rows.length === 1 ? subject.rows[0] : undefined;
}

function isSubagent({ parent }: SessionRow): boolean {
  return typeof parent === "string" || parent?.relation === "subagent";
}

/** The part of `subject` that is in one of `lifecycles`, if any. A subagent has no place of its own, so it is in none. */
export function within(subject: Subject | undefined, ...lifecycles: Lifecycle[]): Subject | undefined {
  if (!subject?.lifecycles.some((lifecycle) => lifecycles.includes(lifecycle))) return undefined;
  if (subject.rows.length === 0) return subject;
  const rows = subject.rows.filter((row) => lifecycles.includes(row.lifecycle) && !isSubagent(row));
  return rows.length > 0 ? subjectOf(rows) : undefined;
}

export function describeSubject(subject: Subject): string {
  const only = single(subject);
  if (only) return sessionTitle(only);
  return subject.count === undefined ? t("session.allResults") : t("session.count", { count: subject.count });
}
