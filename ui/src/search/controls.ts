import { create } from "zustand";
import type { Lifecycle, SearchOptions, SearchOrder, SessionFilter, SessionSummary } from "../bindings";
import { withinProject } from "../conversation/paths";
import { focusOn, searchFilter, setQuery, showView } from "../state/navigation";
import { resetSelection } from "../state/selection";

/** What the controls add to the typed query. */
interface Controls {
  filter: SessionFilter;
  options: SearchOptions;
  order: SearchOrder;
}

export const useControls = create<Controls>(() => ({ filter: {}, options: {}, order: "relevance" }));

export function setControls({ filter, options }: Partial<Controls>) {
  resetSelection();
  useControls.setState((last) => ({ filter: { ...last.filter, ...filter }, options: { ...last.options, ...options } }));
}

/** Regular-expression mode and the order stay: they are ways to search, and hide nothing. */
export function clearFilters() {
  resetSelection();
  useControls.setState(({ options }) => ({ filter: {}, options: { regex: options.regex } }));
}

export function hasFilters({ filter, options }: Controls): boolean {
  return Object.values({ ...filter, ...options, regex: undefined }).some((value) => value !== undefined);
}

/** The same for the results that are shown and for an action on all of them. */
export function searchScope(view: Lifecycle, { filter, options } = useControls.getState()) {
  return { filter: { ...searchFilter(view), ...filter }, ...options };
}

/** Agents name a project's file by its whole path or by a relative one. The relative one finds both. */
export function searchForFile(path: string, session?: SessionSummary) {
  const file = withinProject(path, session?.project).replace(/^\.\//, "").replaceAll('"', " ");
  const isRelative = !/^([\\/~]|\w:)/.test(file);
  useControls.setState({ filter: isRelative ? { workspaceId: session?.workspaceId } : {}, options: {} });
  showView("active");
  setQuery(/\s/.test(file) ? `file:"${file}"` : `file:${file}`);
  focusOn("search");
}
