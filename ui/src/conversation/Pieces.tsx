import { t } from "i18next";
import { type ReactNode, useState } from "react";
import { STEP } from "../text/parse";
import { More } from "./More";
import { isMatched, useReading } from "./reading";
import type { Piece } from "./rows";

const BATCH_BYTES = 4 * STEP;
/** What a piece counts as, however short it is. */
const LEAST_BYTES = 2048;

/** Where the batch ends that starts at `from`. */
function endOfBatch(pieces: Piece[], from: number): number {
  let room = BATCH_BYTES;
  const end = pieces.slice(from).findIndex(({ part }) => {
    room -= part.kind === "image" ? LEAST_BYTES * 4 : Math.max(LEAST_BYTES, Math.min(STEP, part.bytes));
    return room < 0;
  });
  return end < 0 ? pieces.length : from + end;
}

/** The parts of one row, a batch at a time if there are very many. A search match shows wherever it is. */
export function Pieces({ pieces, children }: { pieces: Piece[]; children: (piece: Piece) => ReactNode }) {
  const { match } = useReading();
  const [lastBatch, setLastBatch] = useState(0);
  const end = endOfBatch(pieces, lastBatch);
  return (
    <>
      {pieces.filter((piece, index) => index < end || isMatched(piece, match)).map(children)}
      {end < pieces.length && <More label={t("common.showMore")} onClick={() => setLastBatch(end)} />}
    </>
  );
}
