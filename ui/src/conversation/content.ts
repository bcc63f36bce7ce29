import { errorCode } from "../api/errors";
import { type Content, commands, type SessionLink } from "../bindings";
import type { Piece } from "./rows";

/** Reads some of a long part. If its capability has gone stale, the part is read as it is now. */
export async function readPiece(
  { target }: SessionLink,
  piece: Piece,
  offset: number,
  limit: number,
): Promise<Content> {
  try {
    return await commands.readContent({ target, capability: piece.part.content ?? "", offset, limit });
  } catch (error) {
    if (errorCode(error) !== "stale_cursor") throw error;
    return commands.readField({
      target,
      messageId: piece.messageId,
      part: piece.index,
      offset,
      limit: Math.min(limit, 256 * 1024),
    });
  }
}

/** The capability is left out, as each read of the history brings a new one. */
export function contentKey({ targetKey }: SessionLink, { messageId, index, part }: Piece) {
  return ["content", targetKey, messageId, index, part.bytes];
}
