import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession, writeReasonix } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { ROW, TOAST } from "./support/window.js";

const GENERIC = "Something went wrong. The log has the details.";
let sidecar;

const app = useApp((home) => {
  new ClaudeSession(home, "shop").turn("Count the stock");
  sidecar = `${writeReasonix(home, "sk-live-12345", "Prune the roses", "In March.")}.meta`;
});

test("a failure's toast names no path, and the typed title is kept", async () => {
  await app.menu(ROW, "Prune the roses", "Rename");
  await app.type(".line input", "x".repeat(5000));
  await app.press(Key.Enter);
  await app.see(TOAST).toEqual([expect.stringMatching(/title/i)]);

  await app.type(".line input", "Roses");
  renameSync(sidecar, `${sidecar}.aside`);
  mkdirSync(sidecar);
  await app.press(Key.Enter);
  await app.see(TOAST).toHaveLength(2);
  expect((await app.texts(TOAST)).join()).not.toMatch(/sk-live|\/|os error/);
  expect(await (await app.find(".line input")).getValue()).toBe("Roses");
  rmSync(sidecar, { recursive: true });
  renameSync(`${sidecar}.aside`, sidecar);
});

test("a rejection that is only a string gets the generic message", async () => {
  await app.browser.execute(() => {
    const send = window.fetch;
    const body = JSON.stringify({ params: { action: "/secret/path sk-live-12345" } });
    window.fetch = (url, init) => send(url, String(url).endsWith("bulk") ? { ...init, body } : init);
  });
  await app.menu(ROW, "Count the stock", "Move to trash");
  await app.see(TOAST).toEqual([GENERIC]);
});

test("a link out of the source folders is followed only once its folder is added", async () => {
  const elsewhere = join(app.home, "elsewhere");
  new ClaudeSession(elsewhere, "attic").turn("Behind the link");
  symlinkSync(join(elsewhere, ".claude/projects/-projects-attic"), join(app.home, ".claude/projects/-projects-attic"));
  await app.click(".status-bar button", "problem");
  await app.find(".dialog-list li", "leads outside");
  await app.audit("problems");
  expect(await app.texts(`${ROW} .name`)).not.toContain("Behind the link");
  await app.click(".dialog-list button", "Add the folder");
  await app.seeList().toContain("Behind the link");
});

test("a library that cannot be opened is explained", async () => {
  app.env.THREADKEEP_HOME = sidecar;
  await app.restart();
  await app.find("[role=alert]", "Threadkeep cannot open its library");
  expect((await app.texts("[role=alert]")).join()).not.toContain(app.home);
});
