import { create } from "zustand";
import { persist } from "zustand/middleware";
import { errorCode } from "../api/errors";
import { queries, queryClient } from "../api/queries";
import type { Target } from "../bindings";
import { type Opened, openSession, useNavigation } from "../state/navigation";

/** A place in a conversation. */
export interface Spot {
  messageId: string;
  part: number;
  /** How far below the top of its row the view starts, in pixels. */
  offset: number;
  /** The view goes on to the highlighted match, once that is rendered. */
  isMatch?: boolean;
}

/** Holds no title or text, which a purge could not reach here. Without `spot`, the view is at the end. */
interface LastRead {
  targetKey: string;
  target: Target;
  visit: number;
  spot?: Spot;
}

const useLastRead = create<{ last?: LastRead }>()(persist(() => ({}), { name: "last-read" }));

let hasStarted = false;

export function rememberPosition({ link: { targetKey, target }, visit }: Opened, spot?: Spot) {
  hasStarted = true;
  useLastRead.setState({ last: { targetKey, target, visit, spot } });
}

export function spotOfMatch({ messageId, place }: NonNullable<Opened["match"]>): Spot {
  return { messageId, part: place.part, offset: -80, isMatch: true };
}

/** At a new visit's search hit, or else where this conversation was being read, if it was the last one. */
export function startingSpot({ link, match, visit }: Opened): Spot | undefined {
  const { last } = useLastRead.getState();
  if (last?.targetKey === link.targetKey && (!match || last.visit === visit)) return last.spot;
  return match && spotOfMatch(match);
}

/** Opens what was being read when the window closed, unless something else was opened first. */
export async function reopenLast() {
  const { last } = useLastRead.getState();
  if (!last || hasStarted) return;
  hasStarted = true;
  try {
    const summary = await queryClient.fetchQuery(queries.summary({ ...last, title: "" }));
    const { opened, page } = useNavigation.getState();
    if (summary.targetKey === last.targetKey && !opened && !page) openSession(summary);
  } catch (error) {
    if (errorCode(error) === "target_not_found") useLastRead.setState({ last: undefined });
  }
}
