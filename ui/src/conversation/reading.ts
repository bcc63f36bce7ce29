import { createContext, type RefObject, use, useEffect, useState } from "react";
import type { SessionLink } from "../bindings";
import type { Match } from "../state/navigation";
import { highlightMatches } from "../text/matches";
import type { Piece } from "./rows";

/** What every row of an open conversation shares. */
export interface Reading {
  session: SessionLink;
  project?: string | null;
  match?: Match;
  /** Which rows the user has unfolded or folded. It outlives the rows, which unmount as they scroll away. */
  folds: Map<string, boolean>;
  /** Scrolls to the search match, the first time that it is rendered. */
  revealMatch: (range: Range) => void;
}

export const ReadingContext = createContext<Reading | null>(null);

export function useReading(): Reading {
  const reading = use(ReadingContext);
  if (!reading) throw new Error("A row is outside a conversation.");
  return reading;
}

export function isMatched({ messageId, index }: Piece, match?: Match): boolean {
  return match?.messageId === messageId && match.place.part === index;
}

/** Highlights the match, if it is in `piece`, of which `box` shows the text from byte `start` on. */
export function useMatchHighlight(box: RefObject<HTMLElement | null>, piece: Piece, start: number) {
  const { match, revealMatch } = useReading();
  const matched = isMatched(piece, match) ? match : undefined;
  useEffect(() => {
    if (!matched || !box.current) return;
    const nth = matched.earlier?.filter((offset) => offset >= start).length;
    return highlightMatches(box.current, matched.terms, revealMatch, nth);
  }, [box, matched, start, revealMatch]);
}

/** Whether a row is unfolded. Each match that it holds unfolds it. */
export function useFold(key: string, pieces: Piece[]): [isOpen: boolean, toggle: () => void] {
  const { folds, match } = useReading();
  const [isOpen, setOpen] = useState(folds.get(key) ?? false);
  const [unfoldedFor, setUnfoldedFor] = useState<Match>();
  if (match !== unfoldedFor && match?.terms.length && pieces.some((piece) => isMatched(piece, match))) {
    setUnfoldedFor(match);
    setOpen(true);
  }
  useEffect(() => {
    if (isOpen) folds.set(key, true);
    else folds.delete(key);
  }, [folds, key, isOpen]);
  return [isOpen, () => setOpen(!isOpen)];
}
