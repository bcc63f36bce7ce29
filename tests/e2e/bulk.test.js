import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HIT, ROW, TOAST } from "./support/window.js";

const TOTAL = 160;
const sessions = [];

const app = useApp((home) => {
  for (let number = TOTAL - 1; number >= 0; number--) {
    sessions[number] = new ClaudeSession(home, "shop").turn(`Order ${number}.`, number % 2 ? "Apples" : "Pears");
  }
});

const count = (lifecycle) => app.rpc("list_sessions", { lifecycle, limit: 500 }).sessions.length;
const seeTotal = (total) => app.see(".line.heading").toEqual([`shop${total}`]);

test("only the rows in view are rendered, and Shift selects across those that are not", async () => {
  await seeTotal(TOTAL);
  await app.open("Order 10.");
  expect((await app.texts(ROW)).length).toBeLessThan(40);
  await app.press(Key.Shift, Key.End);
  await app.find(ROW, `Order ${TOTAL - 1}.`);
  await app.see(".selection-bar").toEqual([`${TOTAL - 10} selected`]);
});

test("a selection is archived as one step, and undone as one", async () => {
  await app.open("Order 1.");
  await app.click(ROW, "Order 4.", Key.Shift);
  await app.click(ROW, "Order 2.", Key.Ctrl);
  await app.see(`${ROW}[aria-selected=true] .name`).toEqual(["Order 1.", "Order 3.", "Order 4."]);
  await app.click(".selection-bar [data-action=archive]");
  await app.confirm("Archive");
  await seeTotal(TOTAL - 3);
  await app.click(`${TOAST} [data-button]`, "Undo");
  await seeTotal(TOTAL);
});

test("all results of a search but one go to the trash, loaded or not, with progress", async () => {
  await app.search("apples");
  await app.click(".results-top button", "Select all");
  await app.click(HIT, "", Key.Ctrl);
  await app.see(".selection-bar").toEqual(["All results but 1"]);
  const bulk = await app.holdNext("bulk");
  await app.click(".selection-bar [data-action=delete]");
  await app.see(TOAST).toEqual(["Working…"]);
  await bulk.send();
  await app.see(TOAST).toEqual([`Working… ${TOTAL / 2 - 1} of ${TOTAL / 2 - 1}`]);
  await bulk.reply();
  await app.find(TOAST, `Moved ${TOTAL / 2 - 1} conversations to the trash`);
  await app.see(HIT).toHaveLength(1);
  expect(count("trashed")).toBe(TOTAL / 2 - 1);
});

test("an undo names the sessions that it had to leave alone", async () => {
  await app.open("Order 0.");
  await app.click(ROW, "Order 2.", Key.Ctrl);
  await app.press(Key.Delete);
  await app.find(TOAST, "Moved 2 conversations");
  app.rpc("restore_session", { target: sessions[2].target });
  app.rpc("archive_session", { target: sessions[2].target });
  await app.press(Key.Ctrl, "z");
  await app.click(`${TOAST} [data-button]`, "Details");
  await app.see(".dialog-list li").toEqual([expect.stringMatching(/^Order 2\..*changed again/)]);
  await app.seeList().toContain("Order 0.");
});

test("a whole view is selected and purged", async () => {
  await app.view("Trash");
  await app.click(ROW);
  await app.press(Key.Ctrl, "a");
  await app.press(Key.Delete);
  await app.see(".dialog-subject").toEqual([`${TOTAL / 2 - 1} conversations`]);
  await app.audit("purge");
  await app.confirm("Delete forever");
  await app.find(".empty-state", "The trash is empty");
  expect(count("all")).toBe(TOTAL / 2 + 1);
});
