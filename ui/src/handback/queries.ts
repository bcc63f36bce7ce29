import { queryOptions, useQuery } from "@tanstack/react-query";
import { keys } from "../api/queries";
import { commands } from "../bindings";

/** A read of the disk for one dialog, which the next one makes afresh. */
export function lookup<Params, Result>(name: string, read: (params: Params) => Promise<Result>, params: Params) {
  return queryOptions({ queryKey: ["lookup", name, params], queryFn: () => read(params), gcTime: 0 });
}

const missingFolders = queryOptions({
  queryKey: [...keys.lists, "missing"],
  queryFn: () => commands.missingFolders({}),
});

/** A workspace's folder, if that no longer exists. */
export function useMissingFolder(workspaceId?: string) {
  return useQuery({
    ...missingFolders,
    select: ({ workspaces }) => workspaces.find((workspace) => workspace.workspaceId === workspaceId),
  }).data;
}
