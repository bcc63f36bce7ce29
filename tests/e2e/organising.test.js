import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession, hashAgentFiles, writeCodex, writeReasonix } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT, ROW, TOAST } from "./support/window.js";

// One tour: each test goes on from what the last left in the library.
const HEADING = ".line.heading";
let original;
let renamed;

const app = useApp((home) => {
  writeReasonix(home, "garden", "Prune the roses", "In March.");
  writeCodex(home, "garden", "Water the tomatoes", "Every morning.");
  const [, { path }] = ["Price the jam", "Count the stock", "Fix the basket"].map((prompt) =>
    new ClaudeSession(home, "shop").turn(prompt),
  );
  renamed = { path, text: readFileSync(path, "utf8") };
  original = hashAgentFiles(home);
});

test("a row is renamed in place without opening it", async () => {
  await app.seeList().toHaveLength(7);
  await app.menu(ROW, "Count the stock", "Rename");
  await app.type(".line input", "Stocktaking");
  await app.press(Key.Enter);
  await app.seeList().toEqual(expect.arrayContaining(["Stocktaking"]));
  expect((await app.texts(`${ROW} .name`)).slice(0, 3)).toEqual(["Fix the basket", "Stocktaking", "Price the jam"]);
  expect(await app.texts("h1")).toEqual([]);
  expect(await app.focused()).toBe("session-list");
});

test("F2 edits, and Escape keeps the old title", async () => {
  await app.open("Fix the basket");
  await app.press(Key.F2);
  await app.type(".line input", "Never saved");
  await app.press(Key.Escape);
  await app.see(".line input").toEqual([]);
  expect(app.rpc("list_sessions").sessions[0].title).toBe("Fix the basket");
});

test("a row is archived after a dialog, is still found, and is restored", async () => {
  await app.menu(ROW, "Prune the roses", "Archive");
  await app.see(".dialog-subject").toEqual(["Prune the roses"]);
  await app.confirm("Archive");
  await app.seeList().not.toContain("Prune the roses");
  await app.search("March");
  await app.find(HIT, "Archived");
  await app.click("[aria-label='Clear the search']");
  await app.view("Archived");
  await app.seeList().toEqual(["# garden", "Prune the roses"]);
  await app.menu(ROW, "Prune the roses", "Restore");
  await app.find(".empty-state", "Nothing is archived");
  await app.view("Conversations");
  await app.seeList().toContain("Prune the roses");
});

test("the move dialog creates a workspace", async () => {
  await app.menu(ROW, "Prune the roses", "Move to");
  await app.type("[role=combobox]", "Spring");
  await app.see("[role=option]").toEqual(["Create “Spring”"]);
  await app.press(Key.Enter);
  await app.find(TOAST, "Moved 1 conversation");
  await app
    .seeList()
    .toEqual([
      "# shop",
      "Fix the basket",
      "Stocktaking",
      "Price the jam",
      "# garden",
      "Water the tomatoes",
      "# Spring",
      "Prune the roses",
    ]);
});

test("rows are dragged onto a workspace and into order, and pinned", async () => {
  await app.drag([ROW, "Water the tomatoes"], [HEADING, "Spring"]);
  await app.seeList().not.toContain("# garden");
  await app.drag([ROW, "Price the jam"], [ROW, "Fix the basket"], -12);
  await app.menu(ROW, "Prune the roses", "Pin");
  await app
    .seeList()
    .toEqual([
      "# shop",
      "Price the jam",
      "Fix the basket",
      "Stocktaking",
      "# Spring",
      "Prune the roses",
      "Water the tomatoes",
    ]);
  await app.open("Price the jam");
  await app.press(Key.Alt, Key.ArrowDown);
  await app
    .see(`${ROW} .name`)
    .toEqual(["Fix the basket", "Price the jam", "Stocktaking", "Prune the roses", "Water the tomatoes"]);
});

test("workspaces are created, renamed, reordered, merged and removed", async () => {
  const names = `${HEADING} .name`;
  await app.click(".sidebar-top > [aria-haspopup=menu]");
  await app.click(".menu-item", "New workspace");
  await app.type(".dialog input", "Ideas");
  await app.press(Key.Enter);
  await app.menu(HEADING, "Ideas", "Rename");
  await app.type(".dialog input", "Outdoors");
  await app.confirm("Save");
  await app.see(names).toEqual(["Outdoors", "shop", "Spring"]);
  await app.menu(HEADING, "Outdoors", "Move down");
  await app.see(names).toEqual(["shop", "Outdoors", "Spring"]);
  await app.drag([HEADING, "Outdoors"], [HEADING, "shop"], -6);
  await app.see(names).toEqual(["Outdoors", "shop", "Spring"]);
  await app.menu(HEADING, "Spring", "Merge into");
  await app.click("[role=option]", "Outdoors");
  await app.confirm("Merge");
  await app.see(HEADING).toEqual(["Outdoors2", "shop3"]);
  await app.menu(HEADING, "shop", "Remove");
  await app.confirm("Remove");
  await app.see(HEADING).toEqual(["Outdoors2", "No project3"]);
});

test("all of it is there after a restart, and only a title was written to the agents' files", async () => {
  await app.menu(ROW, "Price the jam", "Archive");
  await app.confirm("Archive");
  const arranged = [
    "# Outdoors",
    "Prune the roses",
    "Water the tomatoes",
    "# No project",
    "Fix the basket",
    "Stocktaking",
  ];
  await app.seeList().toEqual(arranged);
  await app.restart();
  await app.seeList().toEqual(arranged);
  await app.view("Archived");
  await app.seeList().toEqual(["# No project", "Price the jam"]);
  expect(hashAgentFiles(app.home)).toEqual({ ...original, [renamed.path]: expect.any(String) });
  const now = readFileSync(renamed.path, "utf8");
  expect(now.startsWith(renamed.text)).toBe(true);
  expect(JSON.parse(now.slice(renamed.text.length))).toMatchObject({
    type: "custom-title",
    customTitle: "Stocktaking",
  });
});
