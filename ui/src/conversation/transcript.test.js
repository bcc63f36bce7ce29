import { expect, test } from "vitest";
import { toRows } from "./rows";
import { createTranscript } from "./transcript";

const failure = (sessionCode) => ({ sessionCode, message: "" });
const reply = (id, parts = [{ kind: "text", text: id }]) => ({ id, kind: "reply", retracted: false, parts });

/** A conversation whose cursors keep their snapshot and go stale when it is rebuilt, like the library's. */
function setUp(length, start = {}) {
  const source = { messages: Array.from({ length }, (_, index) => reply(`m${index}`)), generation: 0 };
  const read = async ({ messageId, cursor, direction, limit }) => {
    if (cursor && cursor.generation !== source.generation) throw failure("stale_cursor");
    const messages = cursor?.messages ?? structuredClone(source.messages);
    const anchor = messageId ? messages.findIndex(({ id }) => id === messageId) : messages.length;
    if (anchor < 0) throw failure("target_not_found");
    const back = direction === "newer" ? 0 : messageId ? (direction ? limit - 1 : limit / 2) : limit;
    const from = cursor ? (cursor.from ?? cursor.to - limit) : anchor - back;
    const [first, end] = [Math.max(0, from), Math.min(messages.length, from + limit)];
    const snapshot = { messages, generation: source.generation };
    return {
      messages: messages.slice(first, end),
      older: first > 0 ? { ...snapshot, to: first } : null,
      newer: end < messages.length ? { ...snapshot, from: end } : null,
    };
  };
  const transcript = createTranscript(read, start);
  return { source, transcript, loaded: () => transcript.store.getState().messages };
}

test("pages join up in both directions, also when asked for twice", async () => {
  const { source, transcript, loaded } = setUp(150, { messageId: "m75" });
  await transcript.refresh();
  await Promise.all(["older", "older", "newer", "newer"].map(transcript.extend));
  expect(loaded()).toEqual(source.messages);
});

test("an append arrives with its turn's new status, however long the turn", async () => {
  const { source, transcript, loaded } = setUp(100);
  source.messages[0].turn = { status: "open" };
  await transcript.refresh();
  await transcript.extend("older");
  const unchanged = loaded()[99];
  source.messages[0].turn = { status: "completed" };
  source.messages.push(reply("new"));
  await transcript.refresh();
  expect(loaded()).toEqual(source.messages);
  expect(loaded()[99]).toBe(unchanged);
});

test("what was appended while reading the middle is there at the end", async () => {
  const { source, transcript, loaded } = setUp(200, { messageId: "m20" });
  await transcript.refresh();
  source.messages.push(reply("new"));
  await transcript.refresh();
  while (transcript.store.getState().newer) await transcript.extend("newer");
  expect(loaded()).toEqual(source.messages);
});

test("a long rewind marks every message that it took back", async () => {
  const { source, transcript, loaded } = setUp(160);
  await transcript.refresh();
  await transcript.extend("older");
  await transcript.extend("older");
  for (const message of source.messages.slice(5)) message.retracted = true;
  await transcript.refresh();
  expect(loaded()).toEqual(source.messages);
});

test("far messages are dropped, and come back without a gap or a repeat", async () => {
  const { source, transcript, loaded } = setUp(2000);
  await transcript.refresh();
  for (const [side, edge] of [
    ["older", 0],
    ["newer", -1],
  ]) {
    while (transcript.store.getState()[side]) {
      await transcript.extend(side);
      await transcript.trim(loaded().at(edge).id, loaded().at(edge).id);
      const first = Number(loaded()[0].id.slice(1));
      expect(loaded().length).toBeLessThan(200);
      expect(loaded()).toEqual(source.messages.slice(first, first + loaded().length));
    }
    expect(loaded().at(edge)).toEqual(source.messages.at(edge));
  }
});

test("a prompt is found beyond what is loaded", async () => {
  const { source, transcript } = setUp(600, { messageId: "m300" });
  for (const index of [3, 300, 590]) source.messages[index].kind = "prompt";
  await transcript.refresh();
  expect(await transcript.seekPrompt("m300", "older", true)).toBe("m300");
  expect(await transcript.seekPrompt("m300", "older", false)).toBe("m3");
  expect(await transcript.seekPrompt("m300", "newer", false)).toBe("m590");
});

test("a stale cursor reloads around the same place", async () => {
  const { source, transcript, loaded } = setUp(200);
  await transcript.refresh();
  source.generation++;
  await transcript.extend("older");
  expect([loaded()[0].id, loaded().at(-1).id]).toEqual(["m140", "m179"]);
});

test("parallel calls each get their own result, and one without a loaded call stands alone", () => {
  const call = (callId) => ({ kind: "tool_call", callId, text: `call ${callId}` });
  const output = (callId) => ({
    ...reply(callId, [{ kind: "tool_result", callId, text: `result ${callId}` }]),
    kind: "tool_output",
  });
  const rows = toRows([output("z"), reply("calls", [call("a"), call("b")]), output("b"), output("a")]);
  expect(rows.map((row) => row.pieces.map(({ part }) => part.text))).toEqual([
    ["result z"],
    ["call a", "result a"],
    ["call b", "result b"],
  ]);
});
