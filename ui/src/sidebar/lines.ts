import { landmarks, openSession } from "../state/navigation";
import { setCollapsed, usePreferences } from "../state/preferences";
import { type Entry, selectOnly, toggleSelected, useSelection } from "../state/selection";

/** A list of which only some lines may be loaded. */
export interface Lines {
  length: number;
  /** The keys of its headings. */
  groups?: string[];
  /** The lines from `first` to `last`, both included. */
  load: (first: number, last: number) => Promise<Entry[]>;
}

interface Modifiers {
  range: boolean;
  toggle: boolean;
}

/** The list that is on screen, for actions that come from outside it. */
export const shownList: { current?: { lines: Lines; reveal: (index: number) => void } } = {};

export const lineId = (index: number) => `${landmarks.list}-${index}`;

export function toggleCollapsed(group: string) {
  setCollapsed(group, !usePreferences.getState().collapsed.includes(group));
}

/** What a click on a line does, as in a file manager. A plain one also opens the conversation. */
export async function choose(lines: Lines, index: number, entry: Entry, { range, toggle }: Modifiers) {
  const { anchor = index, rows, all } = useSelection.getState();
  useSelection.setState({ cursor: { index, entry }, anchor: range ? anchor : index });
  if (range) {
    const entries = await lines.load(Math.min(anchor, index), Math.max(anchor, index));
    if (useSelection.getState().cursor?.index !== index) return;
    const kept = toggle && !all ? [...rows.values()] : [];
    selectOnly([...kept, ...entries.flatMap((line) => line.session ?? [])]);
  } else if (toggle) {
    if (entry.session) toggleSelected(entry.session);
  } else {
    selectOnly(entry.session ? [entry.session] : []);
    if (entry.session) openSession(entry.session, entry.match);
  }
}
