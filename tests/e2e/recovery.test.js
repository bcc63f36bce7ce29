import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ClaudeSession } from "./support/agents.js";
import { BINARIES, useApp } from "./support/app.js";
import { ROW } from "./support/window.js";

let session;
const app = useApp((home) => {
  session = new ClaudeSession(home, "shop").turn("Why does the cart round down?");
});
const inLibrary = (path) => join(app.home, "library", path);

test("the window, several commands and a writing agent lose nothing of each other's", async () => {
  const cli = (...args) => promisify(execFile)(join(BINARIES, "threadkeep"), args, { env: app.env });
  await app.open("Why does the cart");
  const writing = setInterval(() => session.turn("More"), 100);
  const copyAndTrash = async (name) => {
    const { targetKey } = JSON.parse((await cli("copy", session.path, "--json")).stdout);
    await cli("rename", targetKey, name);
    if (name !== "Kept") await cli("delete", targetKey);
  };
  await Promise.all(["Kept", "Second", "Third"].map(copyAndTrash)).finally(() => clearInterval(writing));
  await cli("rename", session.path, "Cart rounding");
  await expect.poll(async () => (await app.texts(ROW)).length).toBe(2);
  await app.find(ROW, "Cart rounding");
  await app.find(ROW, "Kept");
  await cli("check");
});

test("a database that is damaged at the start is kept, and one click restores the backup", async () => {
  await app.stop();
  app.rpc("sync");
  writeFileSync(inLibrary("library.sqlite"), "not a database");
  await app.start();
  await app.find(".recovery", "The automatic backup of");
  await app.audit("recovery");
  expect(readFileSync(inLibrary("library.sqlite"), "utf8")).toBe("not a database");

  await app.click(".recovery button", "Restore the backup");
  await app.find(".recovery", "The library is ready again");
  const [keptIn] = await app.texts(".recovery code");
  expect(readFileSync(join(keptIn, "library.sqlite"), "utf8")).toBe("not a database");
  await app.click(".recovery button", "Open the library");
  await app.find(ROW, "Cart rounding");
  await app.find(ROW, "Kept");
});

test("damage that background work meets takes over the window, in its language", async () => {
  await app.browser.execute(() => {
    localStorage.setItem("preferences", JSON.stringify({ state: { language: "zh" }, version: 0 }));
    location.reload();
  });
  await app.find("html[lang=zh-Hans] .line.session", "Kept");
  rmSync(inLibrary("library.sqlite"));
  session.turn("Written while there is no database");
  await app.find(".recovery", "资料库的数据库已损坏");
  expect(existsSync(inLibrary("library.sqlite"))).toBe(false);

  await app.click(".recovery button", "恢复备份");
  await app.click(".recovery button", "打开资料库");
  await app.find(ROW, "Kept");
  expect(app.cli(["search", "no database"])).toContain("Cart rounding");
  app.cli(["check"]);
});
