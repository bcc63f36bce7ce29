import { createContext, use, useState } from "react";
import type { SessionLink } from "../bindings";
import type { Match } from "../state/navigation";
import type { Piece } from "./rows";

/** What every row of an open conversation shares. */
export interface Reading {
  session: SessionLink;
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

/** Whether a row is unfolded. One that holds the search match starts so. */
export function useFold(key: string, pieces: Piece[]): [isOpen: boolean, toggle: () => void] {
  const { folds, match } = useReading();
  const [chosen, choose] = useState(folds.get(key));
  const isOpen = chosen ?? pieces.some((piece) => isMatched(piece, match));
  const toggle = () => {
    folds.set(key, !isOpen);
    choose(!isOpen);
  };
  return [isOpen, toggle];
}
