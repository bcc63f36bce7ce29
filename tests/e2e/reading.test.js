import { appendFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession, writeCodex, writeReasonix } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT, ROW } from "./support/window.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
let long;

const app = useApp((home) => {
  writeReasonix(home, "garden", "为什么缓存失效了", "因为过期时间设置得太短。");
  writeCodex(home, "garden", "Water the tomatoes", "Every morning.");

  long = new ClaudeSession(home, "shop").turn("Walk through the log");
  const lines = Array.from({ length: 30_000 }, (_, line) => `line ${line} of the build — all is well`);
  lines[21_000] = "fatal: marmalade overflow";
  long.prompt("Build it").tool("Bash", { command: "make all" }, lines.join("\n")).reply("It broke.");
  for (let turn = 0; turn < 150; turn++) long.turn(`Question ${turn}`, `Answer ${turn}`);

  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } };
  new ClaudeSession(home, "shop")
    .prompt([{ type: "text", text: "Fix the basket" }, image])
    .tool("Bash", { command: "cargo test" }, "\u001b[32m3 passed\u001b[0m")
    .subagent("Look for rounding", "Rounding happens twice.")
    .reply("## Cause\n\n```rust\nfn total() -> u32 { 1 }\n```", "Perhaps rounding.\nOr the tax.");
});

/** Turns the wheel, and gives the distance to the top of what is loaded. */
async function scrollUp() {
  const history = await app.find(".history");
  await app.browser.action("wheel").scroll({ origin: history, deltaY: -3000 }).perform();
  return history.getProperty("scrollTop");
}

test("conversations of every agent are listed by workspace", async () => {
  await app
    .seeList()
    .toEqual([
      "# shop",
      "Fix the basket",
      "Walk through the log",
      "# garden",
      "Water the tomatoes",
      "为什么缓存失效了",
    ]);
  await app.see(`${ROW} .agent`).toEqual(["Claude Code", "Claude Code", "Codex", "Reasonix"]);
  await app.see(".status-bar").toEqual(["Up to date"]);
});

test("a conversation shows Markdown, coloured code and images, with tools and reasoning folded", async () => {
  await app.open("Fix the basket");
  await app.see(".markdown h2").toEqual(["Cause"]);
  await app.see(".hljs-keyword").toEqual(["fn"]);
  await expect.poll(() => app.browser.execute(() => document.querySelector("img.picture")?.naturalWidth)).toBe(1);
  await app.see(".fold-summary").toEqual(["cargo test", "Look for rounding", "Perhaps rounding."]);
  expect(await app.texts(".fold-body")).toEqual([]);
  await app.click(".fold button", "cargo test");
  await app.see(".output").toEqual(["cargo test", "3 passed"]);
});

test("a subagent opens from its call and leads back", async () => {
  await app.open("Fix the basket");
  await app.click(".fold button", "Open subagent");
  await app.see(".markdown").toEqual(["Rounding happens twice."]);
  await app.find(".banner", "Subagent of");
  expect(await app.texts("[data-action=archive]")).toEqual([]);
  await app.click(".banner button", "Fix the basket");
  await app.see("h1").toEqual(["Fix the basket"]);
});

test("injected context is hidden until asked for", async () => {
  await app.open("Water the tomatoes");
  await app.see(".markdown").toEqual(["Every morning."]);
  expect(await app.texts(".row[data-kind=context]")).toEqual([]);
  await app.click(".conversation-header [aria-haspopup]");
  await app.click(".menu-item", "Show injected context");
  await app.see(".row[data-kind=context]").toHaveLength(1);
});

test("a long conversation opens at its end, renders little of itself, and pages back to its start", async () => {
  await app.open("Walk through the log");
  await expect.poll(() => app.isInSight("Answer 149")).toBe(true);
  expect((await app.texts(".row")).length).toBeLessThan(60);
  await expect.poll(() => scrollUp().then(() => app.texts(".row .plain"))).toContain("Walk through the log");
  await app.click("[aria-label='Go to the latest message']");
  await expect.poll(() => app.isInSight("Answer 149")).toBe(true);
});

test("an older page arrives without moving what is being read", async () => {
  await app.open("Walk through the log");
  await expect.poll(() => app.isInSight("Answer 149")).toBe(true);
  const olderPage = await app.holdNext("history_window");
  await expect.poll(scrollUp).toBe(0);
  // The rows at the top are rendered a moment after the scroll.
  await expect.poll(() => app.isInSight("Question 130")).toBe(true);
  const [first, second] = await app.texts(".row .plain");
  const before = await app.centre(".plain", second);
  await olderPage.send();
  await olderPage.reply();
  await expect.poll(async () => (await app.texts(".row .plain"))[0]).not.toBe(first);
  expect(Math.abs((await app.centre(".plain", second)).y - before.y)).toBeLessThan(3);
});

test("a hit deep in a long tool output opens there, unfolded and highlighted", async () => {
  await app.search("marmalade");
  await app.see(`${HIT} mark`).toEqual(["marmalade"]);
  await app.click(HIT);
  await expect.poll(() => app.highlights()).toEqual(["marmalade"]);
  await expect.poll(() => app.isInSight("marmalade")).toBe(true);
  expect((await app.texts(".output")).join().length).toBeLessThan(100_000);
  await app.click(".more button", "Show earlier");
  await app.find(".output", "line 20000 of");
  const scrolled = (output) => output.scrollTop / output.scrollHeight;
  expect(await app.browser.execute(scrolled, await app.find(".output", "marmalade"))).toBeCloseTo(0.5, 1);
});

test("Chinese is found, by keyboard alone", async () => {
  await app.find(ROW);
  await app.press(Key.Ctrl, "f");
  await (await app.find("input:focus")).addValue("过期时间");
  await app.press(Key.Enter);
  await app.see("h1").toEqual(["为什么缓存失效了"]);
  await expect.poll(() => app.highlights()).toEqual(["过期时间"]);
  await app.search("nowhere-to-be-found");
  await app.find(".empty-state", "Nothing found");
});

test("a growing conversation is followed, unless the reader has scrolled away", async () => {
  await app.open("Walk through the log");
  await expect.poll(() => app.isInSight("Answer 149")).toBe(true);
  long.turn("One more", "Fresh answer");
  await expect.poll(() => app.isInSight("Fresh answer")).toBe(true);

  await app.click("[aria-label='Go to the start']");
  await expect.poll(() => app.isInSight("Walk through the log")).toBe(true);
  long.turn("And another", "Fresher answer");
  await app.find(".conversation-header", "154 prompts");
  expect(await app.isInSight("Walk through the log")).toBe(true);
});

test("a new conversation appears, shows its rewinds and unreadable lines, and outlives its file", async () => {
  await app.find(ROW);
  const session = new ClaudeSession(app.home, "shop").turn("Count the stock");
  const branchPoint = session.last;
  session.turn("A wrong turn", "Taken back");
  await app.open("Count the stock");
  await app.find(".markdown", "Taken back");

  appendFileSync(session.path, "{not json}\n");
  session.last = branchPoint;
  session.turn("A better turn");
  await app.see(".row[data-retracted] :is(.plain, .markdown)").toEqual(["A wrong turn", "Taken back"]);
  await app.click(".status-bar button", "1 problem");
  await app.see(".dialog-list li").toEqual([expect.stringMatching(/not valid.*line 5/)]);
  await app.press(Key.Escape);

  rmSync(session.path);
  await app.find(".banner", "Claude Code no longer has this conversation");
  await app.find(".plain", "A better turn");
});

test("a slow read does not land in the conversation opened after it", async () => {
  await app.find(ROW, "Fix the basket");
  const slowRead = await app.holdNext("history_window");
  await app.open("Fix the basket");
  await app.open("Water the tomatoes");
  await app.see(".markdown").toEqual(["Every morning."]);
  expect(await slowRead.send()).toContain("cargo test");
  await slowRead.reply();
  await app.centre(".markdown");
  expect(await app.texts(".row :is(.plain, .markdown)")).toEqual(["Water the tomatoes", "Every morning."]);
});

test("the window speaks Chinese and turns dark", async () => {
  for (const item of ["Dark", "简体中文"]) {
    await app.click(".status-bar [aria-haspopup]");
    await app.click(".menu-item", item);
  }
  await app.see("[role=tab]").toEqual(["对话", "已归档", "回收站"]);
  expect(await app.browser.execute(() => getComputedStyle(document.body).colorScheme)).toBe("dark");
});

test("the sidebar is resized by its edge", async () => {
  const before = await (await app.find(".sidebar")).getSize("width");
  await app.drag([".resizer"], [".main-pane"]);
  expect(await (await app.find(".sidebar")).getSize("width")).toBeGreaterThan(before + 100);
});
