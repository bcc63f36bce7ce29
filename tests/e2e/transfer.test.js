import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { useApp } from "./support/app.js";
import { choose, drop, LISTED, makeFolder, PATH_FIELD, sessionIn, submit, tick } from "./support/forms.js";
import { ROW, TOAST } from "./support/window.js";

const SECRET = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

const app = useApp((home) => {
  const folder = makeFolder(home, "shop");
  sessionIn(home, folder, (session) =>
    session.prompt("Deploy the shop").tool("Bash", { command: "env" }, "tool-output").reply(`Use ${SECRET}.`),
  );
  sessionIn(home, folder, (session) => session.turn("Price the hats"));
});

function writeList(name, prompt, ...more) {
  const path = join(app.home, name);
  const lines = [JSON.stringify({ role: "user", content: prompt }), ...more, '{"role":"assistant","content":"Noon."}'];
  writeFileSync(path, lines.join("\n"));
  return path;
}

const contents = (folder) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);

test("an import by path refuses what is missing, reports problems and opens its result", async () => {
  await app.press(Key.Ctrl, "o");
  await app.type(PATH_FIELD, join(app.home, "absent.zip"));
  await app.press(Key.Enter);
  await app.find(".refusal");
  await app.type(PATH_FIELD, writeList("tides.jsonl", "When is high tide?", '{"role": broken}'));
  await submit(app, "Import");
  await app.see(".dialog h2").toEqual(["Imported 1 conversation"]);
  expect(await app.texts(LISTED)).toEqual([expect.stringContaining("tides.jsonl")]);
  await submit(app, "Open it");
  await app.see("h1").toEqual(["When is high tide?"]);
});

test("files dropped on the window are offered one after the other", async () => {
  const paths = [writeList("first.jsonl", "Dropped first"), writeList("second.jsonl", "Dropped second")];
  await drop(app, paths);
  await submit(app, "Import");
  await submit(app, "Next file (1 left)");
  await submit(app, "Import");
  await submit(app, "Done");
  await app.seeList().toEqual(expect.arrayContaining(["Dropped first", "Dropped second"]));
});

test("an export masks secrets unless told not to", async () => {
  const folder = join(app.home, "one");
  await app.menu(ROW, "Deploy the shop", "Export");
  await app.type(PATH_FIELD, folder);
  await submit(app, "Export");
  await app.find(".dialog", "1 secret was masked");
  const [[name, text]] = contents(folder);
  expect(await app.texts(LISTED)).toEqual([join(folder, name)]);
  expect(name).toMatch(/\.md$/);
  expect(text).toContain("tool-output");
  expect(text).not.toContain(SECRET);
});

test("a workspace exports one file each, with the chosen options", async () => {
  const folder = join(app.home, "many");
  await app.menu(".line.heading", "shop", "Export");
  await choose(app, "HTML");
  await choose(app, "Calls only");
  await tick(app, "Mask secrets");
  await app.type(PATH_FIELD, folder);
  await submit(app, "Export");
  await app.see(".dialog h2").toEqual(["Exported 2 conversations"]);
  const files = contents(folder);
  expect(files.map(([name]) => name.split(".").pop())).toEqual(["html", "html"]);
  expect(files.join()).toContain(SECRET);
  expect(files.join()).not.toContain("tool-output");
});

test("a bundle never replaces a file unasked, and imports elsewhere with its folder mapped", async () => {
  const [bundle, taken] = [join(app.home, "hats.zip"), writeList("taken.zip", "Precious")];
  await app.menu(ROW, "Price the hats", "Back up");
  await app.type(PATH_FIELD, taken);
  await submit(app, "Back up");
  await app.find(".refusal", "exists already");
  await app.type(PATH_FIELD, bundle);
  await submit(app, "Back up");
  await app.find(TOAST, "Backed up 1 conversation");
  expect(readFileSync(taken, "utf8")).toContain("Precious");

  const home = makeFolder(app.home, "another-computer");
  Object.assign(app.env, { HOME: home, THREADKEEP_HOME: join(home, "library") });
  await app.restart();
  await app.press(Key.Ctrl, "o");
  await app.type(PATH_FIELD, bundle);
  await submit(app, "Import");
  await app.find(".dialog label", join(app.home, "shop"));
  const mapped = makeFolder(home, "shop");
  await app.type(".dialog .labelled:last-child input", mapped);
  await submit(app, "Import");
  await submit(app, "Done");
  await app.seeList().toEqual(["# shop", "Price the hats"]);
  expect(app.rpc("list_sessions").sessions).toMatchObject([{ project: mapped, canPutBack: true }]);
});
