import Anser from "anser";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { asLiteral } from "../text/display";
import { useFold } from "./reading";
import type { Row } from "./rows";

interface FoldProps {
  row: Row;
  icon: LucideIcon;
  label: string;
  summary?: string | null;
  /** Shown at the end of the line, outside its button. */
  aside?: ReactNode;
  children: ReactNode;
}

/** The first line of a text, without colours or the marks that agents put around a heading. */
export function firstLine(text = ""): string {
  const [line = ""] = text.trimStart().slice(0, 200).split("\n", 1);
  return Anser.ansiToText(line).replace(/^\*\*(.*)\*\*$/, "$1");
}

/** One line that unfolds. What it holds is not rendered or read until then. */
export function Fold({ row, icon: Icon, label, summary, aside, children }: FoldProps) {
  const [isOpen, toggle] = useFold(row.key, row.pieces);
  return (
    <>
      <div className="fold">
        <button type="button" aria-expanded={isOpen} onClick={toggle}>
          <Icon />
          <span className="fold-label truncate">{asLiteral(label)}</span>
          <span className="fold-summary truncate">{asLiteral(summary ?? "")}</span>
          <ChevronRight className="chevron" />
        </button>
        {aside}
      </div>
      {isOpen && <div className="fold-body">{children}</div>}
    </>
  );
}
