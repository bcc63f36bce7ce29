import { queries, queryClient, SESSIONS_PER_PAGE } from "../api/queries";
import type { SessionOrder, SessionSummary } from "../bindings";
import { listOrder } from "../state/listing";
import { usePreferences } from "../state/preferences";
import type { Entry } from "../state/selection";
import { readFirstGroups } from "./groups";
import { type Group, layOut, type Section } from "./layout";

export const LINE_HEIGHT = 46;

export const headingEntry = ({ id, workspace }: Group): Entry => (workspace ? { key: id, workspace } : { key: id });
export const sessionEntry = (session: SessionSummary, offset: number): Entry => ({
  key: session.targetKey,
  session,
  offset,
});

/** The page that holds a group's session at `offset`, and the session's place on it. */
export function locate({ filter, first }: Group, order: SessionOrder, offset: number) {
  const at = first + offset;
  return { query: queries.sessions(filter, order, Math.floor(at / SESSIONS_PER_PAGE)), inPage: at % SESSIONS_PER_PAGE };
}

export async function loadLines(
  sections: Section[],
  order: SessionOrder,
  first: number,
  last: number,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const section of sections) {
    const { start, rows } = section;
    if (start >= first && start <= last) entries.push(headingEntry(section));
    const from = Math.max(0, first - start - 1);
    let page: SessionSummary[] = [];
    for (let offset = from; offset < Math.min(rows, last - start); offset++) {
      const { query, inPage } = locate(section, order, offset);
      if (offset === from || inPage === 0) page = await queryClient.fetchQuery(query);
      if (page[inPage]) entries.push(sessionEntry(page[inPage], offset));
    }
  }
  return entries;
}

/** Reads what the list shows when the window opens, so that it can be rendered in one go. */
export async function loadFirstLines() {
  const { sections } = layOut(await readFirstGroups(), usePreferences.getState().collapsed);
  await loadLines(sections, listOrder(), 0, Math.ceil(innerHeight / LINE_HEIGHT));
}
