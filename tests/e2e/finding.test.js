import { expect, test } from "vitest";
import { ClaudeSession, writeCodex } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT } from "./support/window.js";

const app = useApp((home) => {
  new ClaudeSession(home, "shop").turn("Said", "kiwi kiwi kiwi");
  new ClaudeSession(home, "shop").prompt("Printed").tool("Bash", { command: "ls" }, "a kiwi, E0599").reply("Done.");
  writeCodex(home, "garden", "Grown", "There is one kiwi on the vine this year.");
});

const seeHits = () => expect.poll(async () => (await app.texts(`${HIT} .name`)).sort());

async function choose(chip, item) {
  await app.click(".chip", chip);
  await app.click(".menu-item", item);
}

test("controls narrow the results, and sort them by date", async () => {
  await app.search("kiwi");
  await seeHits().toEqual(["Grown", "Printed", "Said"]);
  await app.click("[data-action=searchOrder]");
  await app.see(`${HIT} .name`).toEqual(["Grown", "Printed", "Said"]);
  await choose("Workspace", "shop");
  await seeHits().toEqual(["Printed", "Said"]);
  await choose("Role", "Tools");
  await seeHits().toEqual(["Printed"]);
  await choose("Date", "Today");
  await app.click(".empty-state button", "Clear the filters");
  await choose("Agent", "Codex");
  await seeHits().toEqual(["Grown"]);
});

test("the syntax is explained, and works", async () => {
  await app.click("[aria-label='Search syntax']");
  await app.find(".syntax", "agent:codex");
  await app.search("kiwi agent:claude -E0599");
  await seeHits().toEqual(["Said"]);
});

test("a regular expression highlights what it matched, and a broken one is no error", async () => {
  await app.click("[aria-label='Regular expression']");
  await app.search("E\\d{4}");
  await app.click(HIT, "Printed");
  await expect.poll(() => app.highlights()).toEqual(["E0599"]);
  await app.search("(kiwi");
  await app.find(".search-notice", "not a valid regular expression");
});

test("an action on all results keeps to the controls", async () => {
  await app.search("kiwi");
  await app.click(".chip", "No tool output");
  await seeHits().toEqual(["Grown", "Said"]);
  await app.click(".results-top button", "Select all");
  await app.click(".selection-bar [data-action=delete]");
  await expect.poll(() => app.rpc("list_sessions").sessions.map(({ title }) => title)).toEqual(["Printed"]);
});

test("a regular expression streams its pages, and can be stopped and continued", async () => {
  for (let index = 0; index < 70; index++) new ClaudeSession(app.home, "farm").turn(`Plot ${index}`, "plum");
  app.rpc("sync");
  await app.click("[aria-label='Regular expression']");
  const firstPage = await app.holdNext("search");
  await app.search("pl.m");
  await app.find(".sidebar .loading-state");
  await firstPage.send();
  const secondPage = await app.holdNext("search");
  await firstPage.reply();
  await app.click("[data-action=toggleScan]", "Stop");
  await secondPage.send();
  await secondPage.reply();
  await app.find(".results-top", "Stopped");
  await app.click("[data-action=toggleScan]", "Continue");
  await app.find(".results-top", "70 conversations");
});
