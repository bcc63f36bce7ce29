import { useQuery } from "@tanstack/react-query";
import { queries } from "../api/queries";
import { workspaceName } from "../i18n/format";

export function useWorkspaceName(id?: string | null): string | undefined {
  const { data: workspaces } = useQuery({ ...queries.workspaces("all"), enabled: !!id });
  const workspace = workspaces?.find(({ workspaceId }) => workspaceId === id);
  return workspace && workspaceName(workspace);
}

export function WorkspaceLabel({ id }: { id: string }) {
  return <span className="truncate">{useWorkspaceName(id)}</span>;
}
