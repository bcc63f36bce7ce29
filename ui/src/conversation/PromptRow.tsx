import { t } from "i18next";
import { GitBranch } from "lucide-react";
import { toast } from "sonner";
import { fork } from "../actions/operations";
import type { TurnState } from "../bindings";
import { Button, IconButton } from "../components/Button";
import { formatDate } from "../i18n/format";
import { CopyPieces } from "./CopyPieces";
import { PartContent } from "./PartContent";
import { Pieces } from "./Pieces";
import { useFold, useReading } from "./reading";
import type { Row } from "./rows";

const isLong = (text: string) => text.length > 1500 || text.split("\n", 20).length > 16;

/** What was said to the model, as typed. A long one starts cut off. */
export function PromptRow({ row }: { row: Row }) {
  const { kind, at, turn, parts, retracted } = row.message;
  const [isOpen, toggle] = useFold(row.key, row.pieces);
  const texts = parts.filter((part) => part.kind === "text");
  const text = texts.map((part) => part.text).join("\n\n");
  const canFold = isLong(text);
  return (
    <div className="prompt">
      <header className="facts muted">
        <strong>{t(kind === "prompt" ? "history.you" : "history.instruction")}</strong>
        <time className="grow">{at != null && formatDate(at)}</time>
        <CopyPieces pieces={row.pieces} />
        {turn && <ForkButton turn={turn} isRetracted={retracted} />}
      </header>
      <div className="prompt-body" data-cut={(canFold && !isOpen) || undefined}>
        <Pieces pieces={row.pieces}>{(piece) => <PartContent key={piece.index} piece={piece} look="plain" />}</Pieces>
      </div>
      {canFold && (
        <Button tone="link" aria-expanded={isOpen} onClick={toggle}>
          {t(isOpen ? "common.showLess" : "common.showMore")}
        </Button>
      )}
    </div>
  );
}

function ForkButton({ turn, isRetracted }: { turn: TurnState; isRetracted: boolean }) {
  const { session } = useReading();
  const whyNot = t(isRetracted ? "history.retracted" : `cannotFork.${turn.status}`);
  return (
    <IconButton
      icon={GitBranch}
      label={turn.canFork ? t("history.fork") : whyNot}
      aria-disabled={!turn.canFork}
      data-action="fork"
      onClick={() => (turn.canFork ? fork(session, turn.turnId) : toast(whyNot))}
    />
  );
}
