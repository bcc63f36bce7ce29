import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { useRef, useState } from "react";
import { queries } from "../api/queries";
import type { CallView } from "../bindings";
import { Button } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { asLiteral } from "../text/display";
import { STEP } from "../text/parse";
import { Diff } from "./Diff";
import { FileButton } from "./FileButton";
import { PartContent } from "./PartContent";
import { isMatched, useMatchHighlight, useReading } from "./reading";
import type { Piece } from "./rows";

function holds({ command, changes }: CallView, text: string): boolean {
  const texts = [command, ...changes.flatMap(({ path, lines }) => [path, ...lines.map((line) => line.text)])];
  return texts.some((it) => it?.includes(text));
}

/** A call as a command or as diffs, if it is one. Its input as recorded is a click away. */
export function CallContent({ piece }: { piece: Piece }) {
  const { session, match } = useReading();
  const { data: call, isPending } = useQuery(queries.call(session, piece.messageId, piece.index, piece.part.bytes));
  const [wantsRaw, setWantsRaw] = useState<boolean>();
  if (isPending) return null;

  const isKnown = call && (call.command !== null || call.changes.length > 0);
  const hidesMatch = isKnown && match && isMatched(piece, match) && !holds(call, match.place.text);
  const isRaw = !isKnown || (wantsRaw ?? hidesMatch);
  return (
    <div className="call">
      {isRaw ? <PartContent piece={piece} look="output" /> : <KnownCall piece={piece} call={call} />}
      {(isKnown || call?.path) && (
        <div className="call-actions facts muted">
          {call.isCut && !isRaw && <span>{t("reading.diffCut")}</span>}
          {call.path && (isRaw || call.changes.length === 0) && <FileButton path={call.path} />}
          {isKnown && (
            <Button tone="link" onClick={() => setWantsRaw(!isRaw)}>
              {t(isRaw ? "reading.showReadable" : "reading.showRaw")}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

function KnownCall({ piece, call: { command, changes } }: { piece: Piece; call: CallView }) {
  const element = useRef<HTMLDivElement>(null);
  useMatchHighlight(element, piece, 0);
  return (
    <div ref={element} className="selectable" data-long={piece.part.bytes > STEP || undefined}>
      {changes.map((change, index) => (
        <Diff key={index} change={change} />
      ))}
      {command !== null && changes.length === 0 && (
        <div className="copyable">
          <div className="output command">{asLiteral(command)}</div>
          <CopyButton text={command} />
        </div>
      )}
    </div>
  );
}
