import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { useMemo } from "react";
import { queries, queryClient } from "../api/queries";
import type { Lifecycle, SessionFilter, Workspace } from "../bindings";
import { formatDate, workspaceName } from "../i18n/format";
import { isNarrowing, type ListFilter, useListFilter } from "../state/listing";
import { type Grouping, usePreferences } from "../state/preferences";
import { type Group, isListed } from "./layout";

const MONTHS = 24;

interface Period {
  id: string;
  name: string;
  from: number;
}

/** Latest first. Each ends where the one before it begins. */
function periodsUpTo(today: Date, grouping: Grouping): Period[] {
  if (grouping !== "date") return [];
  const [year, month, day] = [today.getFullYear(), today.getMonth(), today.getDate()];
  const recent = (id: "today" | "yesterday" | "week", daysAgo: number) => ({
    id,
    name: t(`listing.${id}`),
    from: new Date(year, month, day - daysAgo).getTime(),
  });
  const week = recent("week", 7);
  const months = Array.from({ length: MONTHS }, (_, ago) => new Date(year, month - ago).getTime())
    .filter((from) => from < week.from)
    .map((from) => ({ id: `month ${from}`, name: formatDate(from, "monthAndYear"), from }));
  return [recent("today", 0), recent("yesterday", 1), week, ...months];
}

function byPeriod(counts: number[], periods: Period[], filter: SessionFilter): Group[] {
  const rest = periods.length > 0 ? "earlier" : "all";
  let first = 0;
  return counts.flatMap((count, index) => {
    const { id, name } = periods[index] ?? { id: rest, name: t(`listing.${rest}`) };
    first += count;
    return count > 0 ? [{ id, name, count, filter, first: first - count }] : [];
  });
}

function byWorkspace(workspaces: Workspace[], view: Lifecycle, filter: ListFilter): Group[] {
  return workspaces
    .filter((workspace) => (isNarrowing(filter) ? workspace.sessions > 0 : isListed(workspace, view)))
    .map((workspace) => {
      const { workspaceId: id, sessions: count } = workspace;
      const own = { ...filter, lifecycle: view, workspaceId: id };
      return { id, name: workspaceName(workspace), count, filter: own, first: 0, workspace };
    });
}

function countsByPeriod(periods: Period[], filter: SessionFilter) {
  const boundaries = periods.map((period) => period.from);
  return queries.countsByActivity(filter, boundaries);
}

/** The groups that the window starts on. */
export async function readFirstGroups(): Promise<Group[]> {
  const [{ grouping }, lifecycle] = [usePreferences.getState(), "active" as const];
  if (grouping === "workspace")
    return byWorkspace(await queryClient.fetchQuery(queries.workspaces(lifecycle)), lifecycle, {});
  const periods = periodsUpTo(new Date(), grouping);
  return byPeriod(await queryClient.fetchQuery(countsByPeriod(periods, { lifecycle })), periods, { lifecycle });
}

/** The groups of a view, as the user has chosen to group and filter it. */
export function useGroups(view: Lifecycle) {
  const filter = useListFilter();
  const grouping = usePreferences((preferences) => preferences.grouping);
  // Read in any grouping, since Select all counts by it.
  const workspaces = useQuery(queries.workspaces(view, filter));
  // Each new read renders this again, so the first one after midnight moves the periods on.
  const today = new Date().setHours(0, 0, 0, 0);
  const periods = useMemo(() => periodsUpTo(new Date(today), grouping), [grouping, today]);
  const counts = useQuery({
    ...countsByPeriod(periods, { ...filter, lifecycle: view }),
    enabled: grouping !== "workspace",
  });

  const groups = useMemo(() => {
    if (grouping === "workspace") return workspaces.data && byWorkspace(workspaces.data, view, filter);
    return counts.data && byPeriod(counts.data, periods, { ...filter, lifecycle: view });
  }, [view, filter, grouping, periods, counts.data, workspaces.data]);
  const { error, refetch } = grouping === "workspace" ? workspaces : counts;
  return { groups, error, refetch };
}
