import { errorCode } from "../api/errors";
import { type Content, commands, type SessionLink } from "../bindings";
import type { Piece } from "./rows";

const MAX_FIELD_BYTES = 256 * 1024;

/** Reads some of a long part. Without a capability that is still good, the part is read as it is now. */
export async function readPiece(session: SessionLink, piece: Piece, offset: number, limit: number): Promise<Content> {
  const { target } = session;
  const { messageId, index: part } = piece;
  const capability = piece.part.content;
  try {
    if (capability) return await commands.readContent({ target, capability, offset, limit });
  } catch (error) {
    if (errorCode(error) !== "stale_cursor") throw error;
  }
  return commands.readField({ target, messageId, part, offset, limit: Math.min(limit, MAX_FIELD_BYTES) });
}

export async function readWhole(session: SessionLink, piece: Piece): Promise<string> {
  if (!piece.part.content) return piece.part.text;
  let text = "";
  for (let offset: number | null = 0; offset !== null;) {
    const read = await readPiece(session, piece, offset, 1024 * 1024);
    text += read.text;
    offset = read.nextOffset;
  }
  return text;
}

export function contentKey({ targetKey }: SessionLink, { messageId, index, part }: Piece) {
  return ["content", targetKey, messageId, index, part.bytes];
}
