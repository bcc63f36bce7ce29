import type { MessageKind, MessageView, PartKind } from "../bindings";
import type { ParsedPart } from "../text/parse";

/** A part, and where to find it again. */
export interface Piece {
  messageId: string;
  index: number;
  part: ParsedPart;
}

/** One row of the viewer: a whole message, one part of a reply, or a tool call with its results. */
export interface Row {
  key: string;
  kind: "message" | "text" | "reasoning" | "tool";
  message: MessageView;
  pieces: Piece[];
  /** The first of a run of retracted rows. */
  startsRewind: boolean;
  /** What came next in the source could not be read. */
  unreadableAfter?: boolean;
}

const KINDS = { text: "text", image: "text", reasoning: "reasoning", tool_call: "tool", tool_result: "tool" } as const;

/** Whether a part belongs to the conversation itself, rather than to the agent's work. */
export function isSpoken(message: MessageKind, part: PartKind): boolean {
  return KINDS[part] === "text" && !["tool_output", "command", "context"].includes(message);
}

export function toRows(messages: MessageView[], conversationOnly = false): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, Row>();
  const add = (kind: Row["kind"], message: MessageView, pieces: Piece[]) => {
    const startsRewind = message.retracted && !rows.at(-1)?.message.retracted;
    const row = { key: `${message.id} ${pieces[0]?.index}`, kind, message, pieces, startsRewind };
    rows.push(row);
    return row;
  };

  const addMessage = (message: MessageView) => {
    if (conversationOnly && !isSpoken(message.kind, "text")) return;
    const pieces = message.parts
      .map((part, index) => ({ messageId: message.id, index, part }))
      .filter(({ part }) => !conversationOnly || isSpoken(message.kind, part.kind));
    if (message.kind !== "reply" && message.kind !== "tool_output") {
      add("message", message, pieces);
      return;
    }
    // Text and images that follow a result belong to it.
    let result: Row | undefined;
    for (const piece of pieces) {
      const { kind, callId, text, content } = piece.part;
      if (kind === "tool_call") {
        const row = add("tool", message, [piece]);
        if (callId) calls.set(callId, row);
      } else if (kind === "tool_result" || message.kind === "tool_output") {
        const owner = (callId ? calls.get(callId) : undefined) ?? (kind === "tool_result" ? undefined : result);
        owner?.pieces.push(piece);
        result = owner ?? add("tool", message, [piece]);
      } else if (content || text.trim()) {
        add(KINDS[kind], message, [piece]);
      }
    }
  };

  for (const message of messages) {
    addMessage(message);
    const last = rows.at(-1);
    if (last && message.unreadableAfter) last.unreadableAfter = true;
  }
  return rows;
}

/** The row that shows a part, or else the nearest one. -1 if its message is not among `messages`. */
export function findRow(rows: Row[], messages: MessageView[], messageId: string, part: number): number {
  const exact = rows.findIndex((row) => row.pieces.some((it) => it.messageId === messageId && it.index === part));
  const position = messages.findIndex(({ id }) => id === messageId);
  if (exact >= 0 || position < 0) return exact;
  const later = new Set(messages.slice(position).map(({ id }) => id));
  const next = rows.findIndex((row) => later.has(row.message.id));
  return next >= 0 ? next : rows.length - 1;
}
