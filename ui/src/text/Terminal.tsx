import Anser from "anser";
import { memo } from "react";

/** A program's output. Colours are kept and other escape sequences dropped. */
export const Terminal = memo(function Terminal({ text }: { text: string }) {
  if (!text.includes("\u001b")) return text;
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }, index) => (
      <span key={index} data-colour={fg || undefined} data-bold={decorations.includes("bold") || undefined}>
        {content}
      </span>
    ),
  );
});
