import { t } from "i18next";
import { Bot, FilePen, FileText, Globe, ListTodo, type LucideIcon, Search, SquareTerminal, Wrench } from "lucide-react";
import { Button } from "../components/Button";
import { sessionTitle } from "../i18n/format";
import { openSession } from "../state/navigation";
import { CallContent } from "./CallContent";
import { CopyPieces } from "./CopyPieces";
import { Fold, firstLine } from "./Fold";
import { PartContent } from "./PartContent";
import { Pieces } from "./Pieces";
import { withinProject } from "./paths";
import { useReading } from "./reading";
import type { Piece, Row } from "./rows";

const ICONS: [RegExp, LucideIcon][] = [
  [/todo|plan/i, ListTodo],
  [/bash|shell|exec|command|stdin/i, SquareTerminal],
  [/edit|write|patch/i, FilePen],
  [/web|fetch/i, Globe],
  [/grep|glob|search|find/i, Search],
  [/read|view/i, FileText],
  [/agent|task/i, Bot],
];

/** A call and its results as one line. A result whose call is not loaded stands alone. */
export function ToolRow({ row }: { row: Row }) {
  const parts = row.pieces.map((piece) => piece.part);
  const call = parts.find((part) => part.kind === "tool_call");
  const subagent = parts.find((part) => part.subagent)?.subagent;
  const { project } = useReading();
  const aside = (
    <>
      {parts.some((part) => part.isError) && <span className="failed">{t("history.toolFailed")}</span>}
      {subagent && (
        <Button tone="link" title={sessionTitle(subagent)} onClick={() => openSession(subagent)}>
          {t("history.openSubagent")}
        </Button>
      )}
    </>
  );
  return (
    <Fold
      row={row}
      icon={ICONS.find(([pattern]) => pattern.test(call?.name ?? ""))?.[1] ?? Wrench}
      label={call?.name ?? t("part.tool_result")}
      summary={call?.summary ? withinProject(call.summary, project) : firstLine(parts[0]?.text)}
      aside={aside}
    >
      <Pieces pieces={row.pieces}>
        {(piece) => <ToolPiece key={`${piece.messageId} ${piece.index}`} piece={piece} />}
      </Pieces>
    </Fold>
  );
}

function ToolPiece({ piece }: { piece: Piece }) {
  const { kind, bytes } = piece.part;
  if (bytes === 0) return kind === "tool_result" && <p className="muted">{t("history.noOutput")}</p>;
  if (kind === "tool_call") return <CallContent piece={piece} />;
  return (
    <div className="copyable">
      <PartContent piece={piece} look="output" />
      <CopyPieces pieces={[piece]} />
    </div>
  );
}
