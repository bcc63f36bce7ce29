import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT } from "./support/window.js";

const app = useApp((home) => {
  const long = new ClaudeSession(home, "shop").prompt("Long one");
  long.tool("Bash", { command: "make" }, `quince\n${"all is well\n".repeat(20_000)}quince`).reply("Built.");
  for (let turn = 0; turn < 200; turn++) long.turn(`Question ${turn}`, turn === 100 ? "A quince" : `Answer ${turn}`);
  new ClaudeSession(home, "shop").prompt("Look at it").tool("Read", { file_path: "cart.py" }, "text").reply("Seen.");

  const edit = { file_path: "/projects/shop/cart.py", old_string: "a = 1\nb = 2", new_string: "a = 1\nb = 3" };
  const work = new ClaudeSession(home, "shop").prompt("Fix the sum").tool("Edit", edit, "Edited.");
  appendFileSync(work.path, "{not json}\n");
  work.reply("It costs $5 and $6, so $x^2$ is\n\n$$\n\\frac{a}{b}\n$$\n\n| Item |\n|---|\n| Tea |");
  const usage = { input_tokens: 1000, cache_read_input_tokens: 300, output_tokens: 2700 };
  work
    .prompt("Count")
    .record("assistant", { id: "counted", role: "assistant", model: "test-model", content: "Counted.", usage });
});

async function openLong() {
  await app.open("Long one");
  await expect.poll(() => app.isInSight("Answer 199")).toBe(true);
}

test("maths and tables are rendered, prices are not, and an unreadable line is marked", async () => {
  await app.open("Fix the sum");
  await app.see("math :is(msup, mfrac)").toEqual(["x2", "ab"]);
  await app.find(".markdown p", "It costs $5 and $6, so");
  await app.see(".markdown td").toEqual(["Tea"]);
  await app.find(".row[data-kind=tool] .unreadable");
});

test("the header counts tokens", async () => {
  await app.open("Fix the sum");
  await app.find(".conversation-header", "4K tokens");
});

test("a long output is copied whole", async () => {
  await app.search("quince role:tool");
  await app.click(HIT);
  await app.click(".copyable:has(.more) > button");
  await app.find("[aria-label=Copied]");
  await app.browser.execute(() => document.body.appendChild(document.createElement("textarea")).focus());
  await app.press(Key.Ctrl, "v");
  await expect.poll(() => app.browser.execute(() => document.activeElement.value.length)).toBe(240_013);
});

test("an edit is a diff, which leads to the conversations that touched its file", async () => {
  await app.open("Fix the sum");
  await app.click(".fold button", "Edit");
  await app.see(".diff :is(del, ins)").toEqual(["b = 2\n", "b = 3\n"]);
  await app.see(".diff .path").toEqual(["cart.py"]);
  await app.audit("diff");
  await app.click("[data-action=searchForFile]");
  await expect.poll(async () => (await app.texts(`${HIT} .name`)).sort()).toEqual(["Fix the sum", "Look at it"]);
});

test("the switch leaves only the conversation", async () => {
  await app.open("Fix the sum");
  await app.find(".fold");
  await app.click("[data-action=conversationOnly]");
  await app.see(".fold").toEqual([]);
  await app.find(".markdown", "It costs");
});

test("the outline and keys go from prompt to prompt, and the window opens where it was", async () => {
  await openLong();
  await app.click("[data-action=showOutline]");
  await app.click(".outline [role=option]", "Question 198");
  await app.press(Key.Home);
  await expect.poll(() => app.isInSight("Long one")).toBe(true);
  await app.click(".outline [role=option]", "Question 12");
  for (const [key, prompt] of [
    ["j", 13],
    ["j", 14],
    ["k", 13],
  ]) {
    await app.press(key);
    await app.find(".outline [aria-selected=true]", `Question ${prompt}`);
  }
  await app.browser.refresh();
  await expect.poll(() => app.isInSight("Question 13")).toBe(true);
  expect(await app.isInSight("Question 12")).toBe(false);
});

test("find counts, marks and steps through matches that are unloaded or folded", async () => {
  await openLong();
  await app.press(Key.Ctrl, "f");
  await app.type(".find-bar input", "QUINCE");
  await app.see(".find-bar [role=status]").toEqual(["3 of 3"]);
  await expect.poll(() => app.isInSight("quince")).toBe(true);
  await app.see(".find-marks i").toHaveLength(2);
  await app.press(Key.Shift, Key.Enter);
  await app.find(".more", "Show earlier");
  await expect.poll(() => app.isInSight("quince")).toBe(true);
  await app.press(Key.Enter);
  await app.press(Key.Enter);
  await app.see(".find-bar [role=status]").toEqual(["1 of 3"]);
  await app.find(".more", "Show more");
  await app.press(Key.Escape);
  await expect.poll(() => app.highlights()).toEqual([]);
});
