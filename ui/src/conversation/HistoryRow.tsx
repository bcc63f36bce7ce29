import { t } from "i18next";
import { Brain, CircleStop, FoldVertical, History, Paperclip, SquareSlash, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { Boundary } from "../components/Boundary";
import { CopyPieces } from "./CopyPieces";
import { Fold, firstLine } from "./Fold";
import { PartContent } from "./PartContent";
import { Pieces } from "./Pieces";
import { PromptRow } from "./PromptRow";
import type { Row } from "./rows";
import { ToolRow } from "./ToolRow";

const NOTES = {
  command: { icon: SquareSlash, look: "output" },
  context: { icon: Paperclip, look: "output" },
  compaction: { icon: FoldVertical, look: "markdown" },
  interrupt: { icon: CircleStop, look: "output" },
  failure: { icon: TriangleAlert, look: "output" },
} as const;

function RowBody({ row }: { row: Row }) {
  const { kind } = row.message;
  const content = (look: "markdown" | "output") => (
    <Pieces pieces={row.pieces}>{(piece) => <PartContent key={piece.index} {...{ piece, look }} />}</Pieces>
  );
  const summary = firstLine(row.pieces[0]?.part.text);

  if (row.kind === "tool") return <ToolRow row={row} />;
  if (row.kind === "reasoning") {
    return (
      <Fold row={row} icon={Brain} label={t("part.reasoning")} summary={summary}>
        {content("markdown")}
      </Fold>
    );
  }
  if (kind === "reply" || kind === "tool_output") {
    return (
      <>
        {content("markdown")}
        <CopyPieces pieces={row.pieces} />
      </>
    );
  }
  if (kind === "prompt" || kind === "instruction") return <PromptRow row={row} />;

  const { icon: Icon, look } = NOTES[kind];
  const label = t(`history.${kind}`);
  if (!row.pieces.some((piece) => piece.part.bytes > 0)) {
    return (
      <p className="note">
        <Icon />
        {label}
      </p>
    );
  }
  return (
    <Fold row={row} icon={Icon} label={label} summary={kind === "compaction" || kind === "interrupt" ? null : summary}>
      {content(look)}
    </Fold>
  );
}

/** Rows are made anew for each page, but from the same messages and parts. */
function isSameRow({ row: a }: { row: Row }, { row: b }: { row: Row }): boolean {
  const hasSameParts =
    a.pieces.length === b.pieces.length && a.pieces.every((it, index) => it.part === b.pieces[index]?.part);
  const hasSameMarks = a.startsRewind === b.startsRewind && a.unreadableAfter === b.unreadableAfter;
  return a.message === b.message && hasSameMarks && hasSameParts;
}

export const HistoryRow = memo(function HistoryRow({ row }: { row: Row }) {
  const { kind, retracted } = row.message;
  return (
    <article
      className="row"
      data-kind={row.kind === "message" ? kind : row.kind}
      data-retracted={retracted || undefined}
    >
      {row.startsRewind && (
        <p className="note rewind">
          <History />
          {t("history.retracted")}
        </p>
      )}
      <Boundary fallback={<p className="note">{t("empty.failed")}</p>}>
        <RowBody row={row} />
      </Boundary>
      {row.unreadableAfter && (
        <p className="note unreadable">
          <TriangleAlert />
          {t("reading.unreadable")}
        </p>
      )}
    </article>
  );
}, isSameRow);
