/** A path from its project's folder on, if it lies in that. */
export function withinProject(path: string, project?: string | null): string {
  const folder = project?.replace(/[\\/]$/, "");
  const isInside = folder && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return isInside ? path.slice(folder.length + 1) : path;
}

/** The last two names of a folder, which are the ones that tell projects apart. */
export function shortFolder(folder: string): string {
  return folder.replace(/^.+?([\\/][^\\/]+[\\/][^\\/]+)[\\/]?$/, "…$1");
}
