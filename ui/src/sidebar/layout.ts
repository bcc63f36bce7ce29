import type { Lifecycle, Workspace } from "../bindings";

/** A workspace's heading at line `start`, followed by `rows` sessions. */
export interface Section {
  workspace: Workspace;
  start: number;
  rows: number;
  isCollapsed: boolean;
}

/** An empty workspace is only worth a line if the user made it, and only where sessions can be put into it. */
export function isListed(workspace: Workspace, view: Lifecycle): boolean {
  return workspace.sessions > 0 || (workspace.isCustom && view === "active");
}

/** Lays the list out from counts alone, so that no session has to be read before it is in view. */
export function layOut(workspaces: Workspace[], view: Lifecycle, collapsed: string[]) {
  const folded = new Set(collapsed);
  const sections: Section[] = [];
  let length = 0;
  for (const workspace of workspaces.filter((it) => isListed(it, view))) {
    const isCollapsed = folded.has(workspace.workspaceId);
    const rows = isCollapsed ? 0 : workspace.sessions;
    sections.push({ workspace, start: length, rows, isCollapsed });
    length += 1 + rows;
  }
  return { sections, length };
}

export function sectionAt(sections: Section[], index: number): Section | undefined {
  return sections.findLast((section) => section.start <= index);
}
