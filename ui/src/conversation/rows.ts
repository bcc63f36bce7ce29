import type { MessageView, PartView } from "../bindings";

/** A part, and where to find it again. */
export interface Piece {
  messageId: string;
  index: number;
  part: PartView;
}

/** One row of the viewer: a whole message, one part of a reply, or a tool call with its results. */
export interface Row {
  key: string;
  kind: "message" | "text" | "reasoning" | "tool";
  message: MessageView;
  pieces: Piece[];
  /** The first of a run of retracted rows. */
  startsRewind: boolean;
}

const KINDS = { text: "text", image: "text", reasoning: "reasoning", tool_call: "tool", tool_result: "tool" } as const;

export function toRows(messages: MessageView[]): Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, Row>();
  const add = (kind: Row["kind"], message: MessageView, pieces: Piece[]) => {
    const startsRewind = message.retracted && !rows.at(-1)?.message.retracted;
    const row = { key: `${message.id} ${pieces[0]?.index}`, kind, message, pieces, startsRewind };
    rows.push(row);
    return row;
  };

  for (const message of messages) {
    const pieces = message.parts.map((part, index) => ({ messageId: message.id, index, part }));
    if (message.kind !== "reply" && message.kind !== "tool_output") {
      add("message", message, pieces);
      continue;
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
  }
  return rows;
}

/** The row that shows a part, or failing that its message. */
export function findRow(rows: Row[], messageId: string, part: number): number {
  const exact = rows.findIndex((row) => row.pieces.some((it) => it.messageId === messageId && it.index === part));
  return exact >= 0 ? exact : rows.findIndex((row) => row.message.id === messageId);
}
