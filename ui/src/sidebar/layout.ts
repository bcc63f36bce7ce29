import type { Lifecycle, SessionFilter, Workspace } from "../bindings";

/** A heading and its sessions, which are the `count` that `filter` lists from offset `first` on. */
export interface Group {
  id: string;
  name: string;
  count: number;
  filter: SessionFilter;
  first: number;
  workspace?: Workspace;
}

/** A group's heading at line `start`, followed by `rows` sessions. */
export interface Section extends Group {
  start: number;
  rows: number;
  isCollapsed: boolean;
}

/** An empty workspace is only worth a line if the user made it, and only where sessions can be put into it. */
export function isListed(workspace: Workspace, view: Lifecycle): boolean {
  return workspace.sessions > 0 || (workspace.isCustom && view === "active");
}

/** Lays the list out from counts alone, so that no session has to be read before it is in view. */
export function layOut(groups: Group[], collapsed: string[]) {
  const folded = new Set(collapsed);
  const sections: Section[] = [];
  let length = 0;
  for (const group of groups) {
    const isCollapsed = folded.has(group.id);
    const rows = isCollapsed ? 0 : group.count;
    sections.push({ ...group, start: length, rows, isCollapsed });
    length += 1 + rows;
  }
  return { sections, length };
}

export function sectionAt(sections: Section[], index: number): Section | undefined {
  return sections.findLast((section) => section.start <= index);
}
