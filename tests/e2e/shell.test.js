import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession, writeCodex } from "./support/agents.js";
import { BINARIES, useApp } from "./support/app.js";
import { HIT, ROW, TOAST } from "./support/window.js";

const app = useApp((home) => {
  writeCodex(home, "garden", "Water the tomatoes", "Every morning.");
  for (const prompt of ["Count the stock", "Price the jam", "Fix the basket"]) {
    new ClaudeSession(home, "shop").turn(prompt);
  }
});

async function typeOn(selector, text) {
  await app.find(`${selector}:focus`);
  await app.browser.execute((typed) => document.execCommand("insertText", false, typed), text);
  await app.press(Key.Enter);
}

async function command(text) {
  await app.press(Key.Ctrl, "k");
  await typeOn(".palette-field input", text);
  await app.see(".palette-field").toEqual([]);
}

test("the list is sorted, grouped and filtered, and Select all keeps to the filter", async () => {
  await app.seeList().toHaveLength(6);
  await command("sort title");
  await app.see(`${ROW} .name`).toEqual(["Count the stock", "Fix the basket", "Price the jam", "Water the tomatoes"]);
  await command("group date");
  await app
    .seeList()
    .toEqual([expect.any(String), "Fix the basket", "Price the jam", "Count the stock", "Water the tomatoes"]);
  await command("only claude code");
  await app.open("Price the jam");
  await app.press(Key.Ctrl, "a");
  await app.see(".selection-bar [role=status]").toEqual(["3 selected"]);
  await app.click(".filter-chips button");
  await app.see(ROW).toHaveLength(4);
});

test("the overview's marks lead to their conversations", async () => {
  await app.press(Key.Ctrl, "4");
  await app.click(".shares button", "Codex");
  await app.seeList().toEqual(["# garden", "Water the tomatoes"]);
  await app.click(".shares button", "test-model");
  await app.see(".filter-chips li").toEqual(["test-model"]);
  await app.see(ROW).toHaveLength(3);
  // The fixtures have one fixed date, which moves to earlier pages as time passes.
  const day = ".calendar-days [aria-disabled=false]";
  while ((await app.texts(day)).length === 0) await app.click("[aria-label='A year earlier']");
  await app.click(day);
  await app.see(".filter-chips li").toEqual([expect.stringContaining("2026")]);
  await app.see(ROW).toHaveLength(4);
});

test("a second launch ends, and `threadkeep open` shows a conversation in the first", async () => {
  execFileSync(join(BINARIES, "threadkeep-desktop"), { env: app.env, timeout: 60_000 });
  expect(JSON.parse(app.cli(["open", "Price the jam", "--json"]))).toEqual({ started: false });
  await app.see("h1").toEqual(["Price the jam"]);
  await app.press(Key.Ctrl, "0");
  const width = () => app.browser.execute(() => innerWidth);
  const usual = await width();
  await app.press(Key.Ctrl, "=");
  await expect.poll(width).toBeLessThan(usual);
  await app.press(Key.Ctrl, "0");
  await expect.poll(width).toBe(usual);
});

test("axe finds nothing serious in either theme", async () => {
  await app.open("Fix the basket");
  await app.find(".row");
  await app.audit("conversation");
  const dialogs = ["Keyboard shortcuts", "Move to…", "Archive…", "New workspace", "Continue in", "Resume", "Import…"];
  for (const name of [...dialogs, "Export…", "Back up the library", "Settings"]) {
    await command(name);
    await app.find(".dialog");
    await app.audit(name);
    for (const pane of await app.texts(".dialog [role=tab]")) {
      await app.click(".dialog [role=tab]", pane);
      await app.see(".dialog .loading-state").toEqual([]);
      await app.audit(`${name}, ${pane}`);
    }
    await app.press(Key.Escape);
    await app.see(".dialog").toEqual([]);
  }
  await command("outline");
  await command("find in");
  await app.audit("outline and find");
  await app.press(Key.Ctrl, "1");
  await expect.poll(() => app.focused()).toBe("session-list");
  await app.press(Key.ArrowDown);
  await app.press(Key.Shift, Key.F10);
  await app.find("[role=menu]");
  await app.audit("menu");
  await app.press(Key.Escape);
  await app.see("[role=menu]").toEqual([]);
  await command("Overview");
  await app.find(".calendar");
  await app.search("morning");
  await app.find(HIT);
  await app.audit("overview and search");
  await app.press(Key.Ctrl, "k");
  await app.find(".palette-list", "Fix the basket");
  await app.audit("palette");
});

test("with keys alone: find, read, rename, select many, move, archive, undo", async () => {
  await app.seeList().toHaveLength(6);
  await command("tomatoes");
  await app.find(".row", "Every morning.");
  await app.press(Key.F2);
  await app.find("input:focus");
  await app.press(Key.Ctrl, "a");
  await typeOn("input", "Watering");
  await app.seeList().toContain("Watering");
  await app.press(Key.Ctrl, "1");
  await expect.poll(() => app.focused()).toBe("session-list");
  await app.press(Key.Ctrl, "]");
  await app.see("h1").toEqual(["Fix the basket"]);
  await app.press(Key.Shift, Key.ArrowDown);
  await app.find(".selection-bar", "2 selected");
  await command("Move to…");
  await typeOn("[role=combobox]", "garden");
  await app.find(TOAST, "Moved 2");
  await app.press(Key.Ctrl, "e");
  await app.find("[role=alertdialog] button:focus", "Archive");
  await app.press(Key.Enter);
  await app.see(ROW).toHaveLength(2);
  await app.press(Key.Ctrl, "z");
  await app.see(ROW).toHaveLength(4);
});
