import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { useProvider } from "./support/provider.js";
import { ROW, TOAST } from "./support/window.js";

const KEY = "sk-seeded-4f9a77c1";
const provider = await useProvider();
const app = useApp((home) => {
  for (let number = 6; number >= 1; number--) new ClaudeSession(home, "shop").turn(`Order ${number}.`);
  new ClaudeSession(home, "garden")
    .turn("Sow beans.", "A private reply.")
    .turn("Then peas.")
    .turn("Water.")
    .turn("Rest.");
});
app.env.MOCK_KEY = KEY;

const config = () => readFileSync(join(app.home, "library/config.toml"), "utf8");
const titles = (text) => app.texts(`${ROW} .name`).then((names) => names.filter((name) => name.includes(text)));
const CHOICE = "[role=menuitemradio]";

async function askForTitle(row) {
  await app.menu(ROW, row, "Title with AI");
  await app.confirm("Make a title");
  return provider.next();
}

test("with no model, an AI title leads to set-up, which contacts the server only when asked", async () => {
  await app.menu(ROW, "Sow beans.", "Title with AI");
  await app.click(".presets button", "Other");
  await app.type("[name=name]", "mock");
  await app.type("[name=base_url]", provider.url);
  await app.click(".provider-form [role=radio]", "Environment variable");
  await app.type("[name=api_key_env]", "MOCK_KEY");
  expect(provider.paths).toEqual([]);

  await app.click(".provider-form button", "Fetch the list");
  await app.click(".model-list label", "small");
  await app.click(".model-list label", "large");
  await app.click(".provider-form button", "Test the connection");
  const probe = await provider.next();
  expect(probe.authorization).toBe(`Bearer ${KEY}`);
  probe.end("OK");
  await app.find(".provider-form [role=status]", "small answered.");
  await app.audit("provider form");
  await app.click(".provider-form button", "Save");
  await app.see(".settings-row .choice").toEqual(["mock/small"]);
  expect(provider.paths).toEqual(["/v1/models", "/v1/chat/completions"]);
  expect(config()).toContain("MOCK_KEY");
  expect(config()).not.toContain(KEY);
});

test("an unopened row is titled by its own workspace's model, and the toast undoes it", async () => {
  await app.open("Order 1.");
  await app.press(Key.Ctrl, ",");
  await app.click("[data-pane=models]");
  await app.click(".choice", "Set one for a workspace");
  await app.click(CHOICE, "garden");
  await app.click(".choice[aria-label^=garden]");
  await app.click(CHOICE, "mock/large");
  await app.see(".settings-row .choice").toEqual(["mock/small", "mock/large"]);
  await app.click(".dialog [data-dismiss]");

  await app.menu(ROW, "Sow beans.", "Title with AI");
  await app.see(".destinations li").toEqual(["mock/largethis computer"]);
  expect(provider.paths).toEqual([]);
  await app.confirm("Make a title");
  const request = await provider.next();
  expect([request.model, request.texts.at(-1)]).toEqual(["large", "Sow beans.\n\nThen peas.\n\nWater."]);
  await app.find(`${ROW}:has(.busy)`, "Sow beans.");
  request.end('"Vegetable plot"');
  await app.find(`${ROW}:not(:has(.busy))`, "Vegetable plot");
  await app.see("h1").toEqual(["Order 1."]);
  await app.click(`${TOAST} [data-button]`, "Undo");
  await app.find(ROW, "Sow beans.");
});

test("a title that is cancelled changes nothing", async () => {
  const request = await askForTitle("Sow beans.");
  await app.click(`${TOAST} [data-button]`, "Cancel");
  await app.see(`.busy, ${TOAST}`).toEqual([]);
  request.end("Too late");
  expect(await titles("Sow beans.")).toHaveLength(1);
});

test("a provider's error is explained without its path, key or words", async () => {
  (await askForTitle("Sow beans.")).fail(401, `Seeded body: ${KEY} is not in /srv/seeded/keys.json`);
  await app.see(TOAST).toEqual(["The provider refused the API key. Check it in Settings."]);
  expect(await app.browser.getPageSource()).not.toMatch(/seeded/i);
});

test("a selection is titled with progress, names its failures, and is undone in one step", async () => {
  await app.open("Order 1.");
  await app.click(ROW, "Order 3.", Key.Shift);
  await app.click(".selection-bar [data-action=aiTitle]");
  await app.confirm("Make titles");
  (await provider.next()).end("Parcel A");
  await app.find(TOAST, "1 of 3");
  (await provider.next()).end("Parcel B");
  (await provider.next()).end("…");
  await app.find(TOAST, "Renamed 2 conversations");
  await app.find(TOAST, "1 could not be changed.");
  await expect.poll(() => titles("Parcel")).toHaveLength(2);
  await app.click(`${TOAST} [data-button]`, "Undo");
  await expect.poll(() => titles("Order")).toHaveLength(6);
});

test("titling all untitled leaves a person's title alone, and a cancel keeps what was done", async () => {
  const { target } = app.rpc("list_sessions").sessions.find(({ title }) => title === "Order 6.");
  app.rpc("set_title", { target, title: "Mine" });
  await app.find(ROW, "Mine");
  await app.click(".sidebar-top [aria-label='More actions']");
  await app.click("[role=menu] [data-action=titleUntitled]");
  await app.find(".dialog h2", "Title 6 conversations");
  await app.audit("AI titles");
  await app.confirm("Make titles");
  (await provider.next()).end("First of many");
  await app.find(ROW, "First of many");
  await app.click(`${TOAST} [data-button]`, "Cancel");
  await app.find(TOAST, "Renamed 1 conversationThe rest were cancelled.");
});

test("a plugin shows what it would run, and works once approved", async () => {
  cpSync(new URL("../../examples/plugin", import.meta.url), join(app.home, "library/plugins/words"), {
    recursive: true,
  });
  await app.press(Key.Ctrl, ",");
  await app.click("[data-pane=plugins]");
  await app.find(".plugin code", "plugins/words/plugin.mjs");
  await app.click(".plugin button", "Approve");
  await app.see(".plugin [role=status]").toEqual(["Approved"]);
  await app.click("[data-pane=models]");
  await app.click(".choice[aria-label^=Default]");
  await app.click(CHOICE, "plugin/first-words");
  await app.find(".choice", "plugin/first-words");
  await app.click(".dialog [data-dismiss]");
  await app.menu(ROW, "Mine", "Title with AI");
  await app.find(".destinations", "the plugin");
  await app.confirm("Make a title");
  await app.find(ROW, "Order 6");
});
