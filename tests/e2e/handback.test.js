import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { useApp } from "./support/app.js";
import { choose, LISTED, makeFolder, PATH_FIELD, sessionIn, submit, tick } from "./support/forms.js";
import { ROW, TOAST } from "./support/window.js";

const sessions = {};
const folders = {};

const app = useApp((home) => {
  for (const name of ["shop", "atlas"]) folders[name] = makeFolder(home, `code/${name}`);
  const add = (prompt, folder = folders.shop) => sessionIn(home, folder, (session) => session.turn(prompt));
  for (const prompt of ["Swept away", "Remove me", "Only trash me", "Still running"]) sessions[prompt] = add(prompt);
  sessions.atlas = add("Draw the map", folders.atlas);
  add("Name the rivers", folders.atlas);
  sessions.trip = sessionIn(home, folders.shop, (session) =>
    session.prompt("Plan the trip").reply("Go by train.", "Trains are calm").turn("Book the hotel"),
  );
  const terminal = `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/terminal-ran"\n`;
  writeFileSync(join(makeFolder(home, "bin"), "xdg-terminal-exec"), terminal, { mode: 0o755 });
});

const exists = (path) => expect.poll(() => existsSync(path));

test("a conversation that its agent deleted is marked, and is put back as it was", async () => {
  const { path } = sessions["Swept away"];
  const bytes = readFileSync(path);
  app.rpc("sync");
  rmSync(path);
  await app.find(`${ROW}:has(.kept-mark)`, "Swept away");
  await app.open("Swept away");
  await app.click(".banner button", "Put back");
  await app.see(LISTED).toEqual([path]);
  await app.audit("put back");
  expect(existsSync(path)).toBe(false);
  await submit(app, "Put back");
  await app.find(TOAST, "Claude Code has it again");
  expect(readFileSync(path)).toEqual(bytes);
  await app.see(".banner, .kept-mark").toEqual([]);
});

test("resume shows the command, and opens it in a terminal", async () => {
  const command = `claude --resume ${sessions.trip.sessionId}`;
  await app.menu(ROW, "Plan the trip", "Resume in the agent");
  await app.see(".shell-command").toEqual([expect.stringContaining(command)]);
  await submit(app, "Open in terminal");
  await expect.poll(() => readFileSync(join(app.home, "terminal-ran"), "utf8")).toContain(sessions.trip.sessionId);
  await app.see(".dialog").toEqual([]);
});

test("Continue in… hands over the chosen turns, and says what it left out", async () => {
  await app.menu(ROW, "Plan the trip", "Continue in");
  await choose(app, "Gemini CLI");
  await app.find("select option", "Up to turn 1: Plan the trip");
  await app.browser.execute(() => document.querySelector(".dialog select").focus());
  await app.press(Key.ArrowDown);
  await app.type(PATH_FIELD, join(app.home, "nowhere"));
  await submit(app, "Create session");
  await app.find(".refusal", "does not exist");
  await app.type(PATH_FIELD, "~/code/shop");
  await submit(app, "Create session");
  await app.find(".shell-command", "gemini --resume");
  expect(await app.texts(".left-out li")).toEqual(["1 passage of reasoning"]);
  const written = app.rpc("list_sessions", { agent: "gemini-cli" }).sessions;
  expect(written).toMatchObject([{ userMessages: 1, project: folders.shop }]);
  expect(readFileSync(written[0].sourcePath, "utf8")).toContain("Go by train.");
});

test("a missing folder is marked and leads from resume to a relink, which can be undone", async () => {
  const { path, target } = sessions.atlas;
  const moved = join(makeFolder(app.home, "work"), "atlas");
  renameSync(folders.atlas, moved);
  await app.reload();
  await app.see(".line.heading:has(.missing-folder) .name").toEqual(["atlas"]);
  await app.menu(ROW, "Draw the map", "Resume in the agent");
  await app.find(".dialog [role=alert]", "no longer exists");
  await submit(app, "Relink…");
  await app.see(".suggestions [aria-pressed=true]").toEqual([moved]);
  await tick(app, "Move Claude Code’s files too");
  await app.see(".moved-to").toHaveLength(2);
  await app.audit("relink");
  const destination = (await app.texts(".moved-to")).find((to) => to.endsWith(basename(path)));
  await submit(app, "Relink");
  await app.find(".shell-command", moved);
  expect([existsSync(path), existsSync(destination)]).toEqual([false, true]);
  await app.press(Key.Escape);
  await app.see(".missing-folder").toEqual([]);

  await app.click(`${TOAST} [data-button]`, "Undo");
  await exists(path).toBe(true);
  await app.find(TOAST, "Undone: Relink2 conversations");
  await app.find(".missing-folder");
  expect(existsSync(destination)).toBe(false);
  expect(() => app.rpc("resume_command", { target })).toThrow("folder is missing");
});

test("the delete dialog leaves the agent's file unless asked", async () => {
  await app.open("Only trash me");
  await app.press(Key.Shift, Key.Delete);
  await app.find("[role=alertdialog] [role=checkbox][aria-checked=false]");
  await app.audit("delete");
  await app.press(Key.Enter);
  await app.find(TOAST, "Moved 1 conversation to the trash");
  expect(existsSync(sessions["Only trash me"].path)).toBe(true);
});

test("removal lists its files and refusals, and the toast puts the files back", async () => {
  const [{ path }, running] = [sessions["Remove me"], sessions["Still running"]];
  const bytes = readFileSync(path);
  const claim = JSON.stringify({ pid: process.pid, sessionId: running.sessionId });
  writeFileSync(join(makeFolder(app.home, ".claude/sessions"), `${process.pid}.json`), claim);
  const listFolder = () => readdirSync(join(path, ".."));
  const before = listFolder();

  await app.click(ROW, "Remove me");
  await app.click(ROW, "Still running", Key.Ctrl);
  await app.press(Key.Shift, Key.Delete);
  await tick(app, "Also remove from the agent");
  await app.see(LISTED).toEqual([path, expect.stringContaining("Still running")]);
  await submit(app, "Trash and remove");
  await app.find(TOAST, "1 is still in its agent");
  expect(listFolder()).toEqual(before.filter((name) => name !== basename(path)));

  await app.click(`${TOAST} [data-button]`, "Undo");
  await exists(path).toBe(true);
  expect(readFileSync(path)).toEqual(bytes);
  await app.seeList().toContain("Remove me");
});
