import Anser from "anser";
import { memo } from "react";
import { asLiteral } from "./display";

/** Each change of colour is an element. */
const MAX_ESCAPES = 5000;

/** A program's output. Colours are kept and other escape sequences dropped. */
export const Terminal = memo(function Terminal({ text: output }: { text: string }) {
  const text = asLiteral(output);
  const escapes = text.split("\u001b").length - 1;
  if (escapes === 0) return text;
  if (escapes > MAX_ESCAPES) return Anser.ansiToText(text);
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }, index) => (
      <span key={index} data-colour={fg || undefined} data-bold={decorations.includes("bold") || undefined}>
        {content}
      </span>
    ),
  );
});
