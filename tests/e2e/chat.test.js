import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { useProvider } from "./support/provider.js";
import { ROW } from "./support/window.js";

const FIELD = ".composer textarea";
const REPLY = ".row[data-kind=text]:not([data-retracted]) .markdown";
const OPEN_TAB = ".tab [aria-current=true]";

let source;
const provider = await useProvider();
const app = useApp((home) => {
  provider.configure(home, "context_window = 1000");
  source = new ClaudeSession(home, "shop").turn("Old order.", "word ".repeat(1000)).turn("Ship it.", "Shipped.");
});

const draft = () => app.browser.execute((css) => document.querySelector(css)?.value, FIELD);
const seeReady = () => app.find(".composer [data-action=retry]");

async function newChat() {
  await app.click(".sidebar [data-action=newChat]");
  await app.see(OPEN_TAB).toEqual(["New conversation"]);
  await app.find(`${FIELD}:focus`);
}

async function send(text) {
  await app.type(`${FIELD}:not([readonly])`, text);
  await app.press(Key.Enter);
  return provider.next();
}

test("a reply streams as Markdown, and the same element shows it once it is in the history", async () => {
  await newChat();
  const request = await send("Name a fruit.");
  await expect.poll(draft).toBe("");
  request.say("A **pear**.\n\n");
  await app.see(`${REPLY} strong`).toEqual(["pear"]);
  await app.browser.execute((css) => document.querySelector(css).setAttribute("data-seen", ""), REPLY);
  // Long enough for the worker to parse it, and for the history to give only its start.
  for (let line = 0; line < 200; line++) request.say(`- Line ${line} ${"of the reply ".repeat(8)}\n`);
  request.end("\nThe end.");
  await seeReady();
  await app.find(`${REPLY}[data-seen]`, "The end.");
  await app.see(REPLY).toHaveLength(1);
  await expect.poll(() => app.isInSight("The end.")).toBe(true);
  await app.find(ROW, "Name a fruit.");
  // This turn can only be seen once the history has been read with the first reply in it.
  (await send("Another.")).end("A plum.");
  await app.find(REPLY, "A plum.");
  await app.see(REPLY).toEqual([expect.stringContaining("The end."), "A plum."]);
  await app.see(`${REPLY}[data-seen]`).toHaveLength(1);
});

test("stop keeps the text so far, and the next message goes to the model that was picked", async () => {
  await newChat();
  const first = await send("Count.");
  first.say("One, two");
  await app.see(REPLY).toEqual(["One, two"]);
  await app.click(".composer [data-action=stop]");
  await app.find(".row[data-kind=interrupt]");
  await app.click(".composer .choice:enabled");
  await app.click("[role=menuitemradio]", "mock/large");
  await app.see(".composer .choice").toEqual(["mock/large"]);
  const second = await send("Go on.");
  expect([first.model, second.model]).toEqual(["small", "large"]);
  expect(second.texts.slice(-3)).toEqual(["Count.", "One, two", "Go on."]);
  second.end("Three.");
  await app.see(REPLY).toEqual(["One, two", "Three."]);
});

test("a failure shows in place, without the provider's words, and can be retried", async () => {
  await newChat();
  (await send("Try this.")).fail(500, "Seeded trace in /srv/app.py");
  await app.find(".composer [role=alert]", "The model's server had an error.");
  await app.audit("chat");
  expect(await app.browser.getPageSource()).not.toContain("Seeded");
  await app.click(".composer [role=alert] button", "Try again");
  (await provider.next()).end("It works.");
  await app.see(REPLY).toEqual(["It works."]);
  await app.see(".composer [role=alert]").toEqual([]);
});

test("the model picker leads to Settings, which gives the focus back to the composer", async () => {
  await newChat();
  await app.click(".composer .choice:enabled");
  await app.click("[role=menuitem]", "Set up models");
  await app.find(".settings-row", provider.url);
  await app.click(".dialog [data-dismiss]");
  await app.find(`${FIELD}:focus`);
});

test("an agent's conversation continues in a copy, which says what did not fit", async () => {
  const before = readFileSync(source.path, "utf8");
  await app.open("Old order.");
  await app.see(".composer").toEqual([]);
  await app.menu(ROW, "Old order.", "Continue here");
  const request = await send("And the invoice?");
  expect(request.texts).toEqual(["Ship it.", "Shipped.", "And the invoice?"]);
  request.end("Sent.");
  await app.find(REPLY, "Sent.");
  await app.see(".composer [role=status]").toEqual(["The first turn did not fit the model, and was not sent."]);
  expect(readFileSync(source.path, "utf8")).toBe(before);
});

test("two tabs stream at once, and pick up where they were when the page loads again", async () => {
  await newChat();
  const left = await send("Left.");
  await app.see(OPEN_TAB).toEqual(["Left."]);
  await newChat();
  const right = await send("Right.");
  left.say("L1 ");
  right.say("R1 ");
  await app.see(REPLY).toEqual(["R1"]);
  await app.browser.refresh();
  await app.see(".tab:has(.busy)").toEqual(["Left.", "Right."]);
  right.say("R2");
  await app.see(REPLY).toEqual(["R1 R2"]);
  left.end("L2");
  await app.see(".tab:has(.tab-unread)").toEqual(["Left."]);
  await app.press(Key.Ctrl, Key.PageUp);
  await app.see(REPLY).toEqual(["L1 L2"]);
  await app.press(Key.Ctrl, "w");
  await app.see(".tab").toEqual(["Right."]);
  right.end(" R3");
  await app.see(REPLY).toEqual(["R1 R2 R3"]);
});

test("a draft survives a crash, and neither Shift+Enter nor an input method's Enter sends it", async () => {
  await newChat();
  (await send("Keep a draft.")).end("Ready.");
  await seeReady();
  await app.type(FIELD, "Half");
  await app.press(Key.Shift, Key.Enter);
  await app.browser.execute(() => {
    const init = { key: "Enter", isComposing: true, bubbles: true };
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", init));
    document.execCommand("insertText", false, "written");
  });
  const { target } = app.rpc("list_sessions").sessions.find(({ title }) => title === "Keep a draft.");
  await expect.poll(() => app.rpc("chat_state", { target }).draft).toBe("Half\nwritten");
  await app.restart();
  await app.open("Keep a draft.");
  await expect.poll(draft).toBe("Half\nwritten");
  expect(provider.waiting).toEqual([]);
});
