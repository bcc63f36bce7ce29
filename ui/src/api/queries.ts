import { infiniteQueryOptions, QueryClient, queryOptions } from "@tanstack/react-query";
import { commands, type LifecycleFilter, type SessionFilter, type SessionLink } from "../bindings";

export const SESSIONS_PER_PAGE = 50;

/** Nothing goes stale with time: only hints, our own changes and focus make the window read again. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** The prefixes by which cached reads go stale. */
export const keys = {
  everything: [],
  sync: ["sync"],
  problems: ["problems"],
  lists: ["lists"],
  search: ["search"],
  summaries: ["summary"],
  history: (targetKey: string) => ["history", targetKey],
} as const;

export const queries = {
  syncStatus: () => queryOptions({ queryKey: keys.sync, queryFn: () => commands.syncStatus({}) }),

  problems: (session?: SessionLink) =>
    infiniteQueryOptions({
      queryKey: [...keys.problems, session?.targetKey],
      queryFn: ({ pageParam }) => commands.listProblems({ target: session?.target, offset: pageParam, limit: 100 }),
      initialPageParam: 0,
      getNextPageParam: ({ problems }, _pages, offset) => (problems.length === 100 ? offset + 100 : null),
    }),

  workspaces: (lifecycle: LifecycleFilter) =>
    queryOptions({
      queryKey: [...keys.lists, "workspaces", lifecycle],
      queryFn: async () => (await commands.listWorkspaces({ lifecycle })).workspaces,
    }),

  sessions: (filter: SessionFilter, page: number) =>
    queryOptions({
      queryKey: [...keys.lists, "sessions", filter, page],
      queryFn: async () => {
        const range = { offset: page * SESSIONS_PER_PAGE, limit: SESSIONS_PER_PAGE };
        return (await commands.listSessions({ ...filter, ...range, order: "arranged" })).sessions;
      },
    }),

  summary: ({ targetKey, target }: SessionLink) =>
    queryOptions({ queryKey: [...keys.summaries, targetKey], queryFn: () => commands.getSession({ target }) }),

  search: (query: string, filter: SessionFilter) =>
    infiniteQueryOptions({
      queryKey: [...keys.search, query, filter],
      queryFn: ({ pageParam }) => commands.search({ ...filter, query, cursor: pageParam, limit: 30 }),
      initialPageParam: null as string | null,
      getNextPageParam: (page) => page.next,
      gcTime: 5_000,
    }),
};
