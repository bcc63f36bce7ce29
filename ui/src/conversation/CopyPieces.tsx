import Anser from "anser";
import { CopyButton } from "../components/CopyButton";
import { readWhole } from "./content";
import { useReading } from "./reading";
import type { Piece } from "./rows";

const join = (texts: string[]) => Anser.ansiToText(texts.join("\n\n"));

/** Copies all the text of `pieces`, loaded or not, without its colour codes. */
export function CopyPieces({ pieces }: { pieces: Piece[] }) {
  const { session } = useReading();
  const texts = pieces.filter(({ part }) => part.kind !== "image");
  if (texts.length === 0) return null;
  const isLoaded = !texts.some(({ part }) => part.content);
  const read = async () => join(await Promise.all(texts.map((piece) => readWhole(session, piece))));
  return <CopyButton text={isLoaded ? () => join(texts.map(({ part }) => part.text)) : read} />;
}
