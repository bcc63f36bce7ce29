import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { ROW, TOAST } from "./support/window.js";

const sessions = {};

const app = useApp((home) => {
  const add = (prompt) => new ClaudeSession(home, "shop").turn(prompt);
  sessions.trip = add("Plan the trip").turn("Book the train").prompt("Still waiting");
  for (const name of ["Secret recipe", "Shared title", "Outside change", "First note", "Second note"])
    sessions[name] = add(name);
});

const prompts = ".prompt .plain";

test("a completed turn is forked without navigating, and an open one says why not", async () => {
  await app.open("Plan the trip");
  await app.click("[data-action=fork][aria-disabled=true]");
  await app.find(TOAST, "This turn has not finished");
  await app.click("[data-action=fork]");
  await app.find(TOAST, "Fork created");
  expect(await app.texts(prompts)).toHaveLength(3);
  await app.click(`${TOAST} [data-button]`, "Open");
  await app.see(prompts).toEqual(["Plan the trip"]);
  await app.see(".banner").toEqual(["Forked fromPlan the trip"]);
});

test("a copy holds everything, and its toast opens it", async () => {
  await app.menu(ROW, "Secret recipe", "Make a copy");
  await app.find(TOAST, "Copy created");
  expect(await app.texts("h1")).toEqual([]);
  await app.click(`${TOAST} [data-button]`, "Open");
  await app.see(prompts).toEqual(["Secret recipe"]);
  await app.see(".banner").toEqual(["Copied fromSecret recipe"]);
});

test("Delete moves to the trash, and the keys undo and redo it", async () => {
  await app.open("First note");
  await app.press(Key.Delete);
  await app.seeList().not.toContain("First note");
  await app.find(".banner", "in the trash");
  await app.press(Key.Ctrl, "z");
  await app.seeList().toContain("First note");
  await app.press(Key.Ctrl, "y");
  await app.seeList().not.toContain("First note");
});

test("a toast undoes its own change, not the latest", async () => {
  await app.menu(ROW, "Second note", "Move to trash");
  await app.find(TOAST, "Second note");
  await app.menu(ROW, "Outside change", "Pin");
  const newest = await app.centre(TOAST, "Pinned");
  await app.browser.action("pointer").move(newest).perform();
  await app.click(`${TOAST}[data-index="1"] [data-button]`, "Undo");
  await app.seeList().toContain("Second note");
  expect(app.rpc("get_session", { target: sessions["Outside change"].target }).pinned).toBe(true);
});

test("purging asks first, and leaves the agent's file", async () => {
  await app.view("Trash");
  await app.seeList().toEqual(["# shop", "First note"]);
  await app.open("First note");
  await app.press(Key.Delete);
  await app.find("[role=alertdialog]", "The agent’s own file remains");
  expect(await app.focused()).toBe("Cancel");
  await app.confirm("Delete forever");
  await app.find(".empty-state", "The trash is empty");
  await app.find(".main-pane", "no longer in the library");
  expect(app.rpc("search", { query: '"First note"', lifecycle: "all" }).hits).toEqual([]);
  expect(existsSync(sessions["First note"].path)).toBe(true);
});

test("a title conflict keeps what was typed and offers both titles", async () => {
  const { target } = sessions["Shared title"];
  const clash = async (shown, mine, theirs) => {
    await app.menu(ROW, shown, "Rename");
    await app.type(".line input", mine);
    app.rpc("set_title", { target, title: theirs });
    await app.press(Key.Enter);
    await app.see(".title-conflict bdi").toEqual([mine, theirs]);
    expect(await (await app.find(".line input")).getValue()).toBe(mine);
  };
  await clash("Shared title", "Mine", "Theirs");
  await app.audit("title conflict");
  await app.press(Key.Escape);
  await app.find(".line input:focus");
  await app.press(Key.Enter);
  await app.click(".title-conflict button", "Keep theirs");
  await clash("Theirs", "Mine after all", "Theirs again");
  await app.click(".title-conflict button", "Use mine");
  await app.seeList().toContain("Mine after all");
  expect(app.rpc("title_snapshot", { target }).title).toBe("Mine after all");
});

test("another process's changes show, and undo does not overwrite them", async () => {
  const { path } = sessions["Outside change"];
  await app.open("Outside change");
  await app.click("h1 button");
  await app.type("h1 input", "From the window");
  await app.press(Key.Enter);
  await app.seeList().toContain("From the window");
  app.cli(["rename", path, "From a script"]);
  await app.see("h1").toEqual(["From a script"]);
  await app.press(Key.Ctrl, "z");
  await app.find(TOAST, "changed again since");
  app.cli(["archive", path]);
  await app.seeList().not.toContain("From a script");
  await app.find(".banner", "This conversation is archived");
  expect(await app.texts("h1")).toEqual(["From a script"]);
});
