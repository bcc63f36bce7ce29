import { expect, test, vi } from "vitest";
import { createChats } from "./chats";

const state = (text, status = "replying") => ({
  targetKey: "key",
  target: {},
  status,
  reply: status === "replying" ? { messageId: "reply", text, reasoning: "", deltas: text.length } : null,
});
const changed = (params) => ({ method: "chat_changed", params });
const delta = (index, text) => ({
  method: "chat_delta",
  params: { targetKey: "key", messageId: "reply", index, text, isReasoning: false },
});

function follow(...hints) {
  const answers = [];
  const chats = createChats(() => new Promise((resolve) => answers.push(resolve)));
  hints.forEach(chats.hear);
  return { ...chats, answers, chat: () => chats.store.getState().key };
}

test("a repeated delta and a late state take nothing from the reply", () => {
  const { chat, answers } = follow(
    changed(state("")),
    delta(0, "a"),
    delta(0, "a"),
    delta(1, "b"),
    changed(state("a")),
  );
  expect(chat().latest.text).toBe("ab");
  expect(answers).toEqual([]);
});

test("a gap is mended by one read, and the deltas that came meanwhile follow it", async () => {
  const { chat, answers } = follow(changed(state("a")), delta(2, "c"), delta(3, "d"), delta(4, "e"));
  answers[0](state("abcd"));
  await vi.waitFor(() => expect(chat().latest.text).toBe("abcde"));
  expect(answers).toHaveLength(1);
});

test("a read that was overtaken by the reply's end does not leave the chat replying", async () => {
  const { chat, answers } = follow(changed(state("a")), delta(2, "c"), changed(state("", "ready")));
  answers[0](state("abc"));
  await vi.waitFor(() => expect(chat()).toMatchObject({ status: "ready", latest: { text: "abc" } }));
});
