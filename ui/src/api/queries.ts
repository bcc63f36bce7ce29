import { infiniteQueryOptions, QueryClient, queryOptions, skipToken } from "@tanstack/react-query";
import {
  commands,
  type LifecycleFilter,
  type SearchParams,
  type SessionFilter,
  type SessionLink,
  type SessionOrder,
} from "../bindings";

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

  workspaces: (lifecycle: LifecycleFilter, filter: SessionFilter = {}) =>
    queryOptions({
      queryKey: [...keys.lists, "workspaces", lifecycle, filter],
      queryFn: async () => (await commands.listWorkspaces({ ...filter, lifecycle })).workspaces,
    }),

  sessions: (filter: SessionFilter, order: SessionOrder, page: number) =>
    queryOptions({
      queryKey: [...keys.lists, "sessions", filter, order, page],
      queryFn: async () => {
        const range = { offset: page * SESSIONS_PER_PAGE, limit: SESSIONS_PER_PAGE };
        return (await commands.listSessions({ ...filter, ...range, order })).sessions;
      },
    }),

  countsByActivity: (filter: SessionFilter, boundaries: number[]) =>
    queryOptions({
      queryKey: [...keys.lists, "activity", filter, boundaries],
      queryFn: async () => (await commands.countByActivity({ ...filter, boundaries })).counts,
    }),

  titles: (query: string) =>
    queryOptions({
      queryKey: [...keys.lists, "titles", query],
      queryFn: async () => (await commands.searchTitles({ query, limit: query ? 30 : 5 })).sessions,
      gcTime: 0,
    }),

  overview: () => queryOptions({ queryKey: [...keys.lists, "overview"], queryFn: () => commands.overview({}) }),

  summary: ({ targetKey, target }: SessionLink) =>
    queryOptions({ queryKey: [...keys.summaries, targetKey], queryFn: () => commands.getSession({ target }) }),

  turns: ({ targetKey, target }: SessionLink) =>
    infiniteQueryOptions({
      queryKey: [...keys.history(targetKey), "turns"],
      queryFn: ({ pageParam }) => commands.listTurns({ target, cursor: pageParam }),
      initialPageParam: null as string | null,
      getNextPageParam: (page) => page.next,
      gcTime: 0,
    }),

  location: ({ targetKey, target }: SessionLink, messageId?: string) =>
    queryOptions({
      queryKey: [...keys.history(targetKey), "location", messageId],
      queryFn: messageId ? () => commands.locateMessage({ target, messageId }) : skipToken,
      gcTime: 0,
    }),

  /** The size tells a call from a later version of it. */
  call: ({ targetKey, target }: SessionLink, messageId: string, part: number, bytes: number) =>
    queryOptions({
      queryKey: ["call", targetKey, messageId, part, bytes],
      queryFn: () => commands.readCall({ target, messageId, part }),
      staleTime: "static",
      gcTime: 20_000,
    }),

  finds: ({ targetKey, target }: SessionLink, text: string, toolOutput: boolean) =>
    queryOptions({
      queryKey: [...keys.history(targetKey), "finds", text, toolOutput],
      queryFn: text ? () => commands.findInSession({ target, text, toolOutput }) : skipToken,
      structuralSharing: false,
      gcTime: 0,
    }),

  search: (params: SearchParams) =>
    infiniteQueryOptions({
      queryKey: [...keys.search, params],
      queryFn: ({ pageParam, signal }) => {
        signal.throwIfAborted();
        return commands.search({ ...params, cursor: pageParam, limit: 30 });
      },
      // A scan of the whole library is too much to repeat for each appended line.
      staleTime: params.regex ? "static" : Number.POSITIVE_INFINITY,
      initialPageParam: null as string | null,
      getNextPageParam: (page) => page.next,
      gcTime: 5_000,
    }),
};
