import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession, writeReasonix } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { ROW, TOAST } from "./support/window.js";

const GENERIC = "Something went wrong. The log has the details.";
const requests = [];
const listener = createServer((request, response) => {
  requests.push(request.url);
  response.end();
});
let origin;
let sidecar;

const app = useApp(async (home) => {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${listener.address().port}`;
  mkdirSync(join(home, "bin"));
  writeFileSync(join(home, "bin/xdg-open"), '#!/bin/sh\necho "$1" >> "$HOME/opened"\n', { mode: 0o755 });

  const html = `<img src="${origin}/html" onerror="window.ran=1"><script>window.ran=1</script>`;
  const markdown = `${html}\n\n![remote](${origin}/image) [script](javascript:window.ran=1) [web](${origin}/page)`;
  new ClaudeSession(home, "shop").prompt(`Hostile ${html}`).tool("Bash", { command: html }, html).reply(markdown);
  new ClaudeSession(home, "shop")
    .turn("Slow text", `${">".repeat(50_000)} deep`)
    .turn("One line", "x".repeat(3_000_000))
    .turn("Marks", "[*a ".repeat(15_000))
    .turn("Last", `${"- a *long* list\n".repeat(300)}\nStill here`);
  sidecar = `${writeReasonix(home, "sk-live-12345", "Prune the roses", "In March.")}.meta`;
});
afterAll(() => listener.close());

test("hostile text stays text, and causes no request", async () => {
  await app.open("Hostile <img");
  await app.click(".fold button");
  await app.see(".output").toHaveLength(2);
  await app.see(".markdown a").toEqual([" remote", "web"]);
  await app.click(".markdown span", "script");
  await app.menu(ROW, "Hostile", "Pin");
  await app.find(TOAST, "Hostile <img");
  expect(await app.texts("body :is(img, iframe), #root script")).toEqual([]);
  expect(await app.browser.execute(() => window.ran)).toBeNull();
  expect(requests).toEqual([]);
});

test("a web link opens in the browser, not in the window", async () => {
  await app.open("Hostile <img");
  await app.click(".markdown a", "web");
  const opened = join(app.home, "opened");
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(`${origin}/page\n`);
  await app.find("h1", "Hostile");
  expect(requests).toEqual([]);
});

test("the page may not load, navigate to or open anything else", async () => {
  const attempt = (url, done) => {
    const { invoke } = window.__TAURI_INTERNALS__;
    const image = Object.assign(new Image(), { src: url });
    const tries = [
      fetch(url),
      image.decode(),
      invoke("plugin:opener|open_url", { url: "mailto:me@example.test" }),
      invoke("plugin:window|title"),
    ];
    Promise.allSettled(tries).then((results) => {
      location.href = url;
      done(results.map(({ status }) => status));
    });
  };
  expect(await app.browser.executeAsync(attempt, `${origin}/direct`)).toEqual(Array(4).fill("rejected"));
  await app.open("Prune the roses");
  expect(requests).toEqual([]);
});

test("text that is slow to render leaves the window usable", async () => {
  await app.open("Slow text");
  await expect.poll(() => app.isInSight("Still here")).toBe(true);
  await app.see(".markdown li em").toHaveLength(300);
  await app.click("[aria-label='Go to the start']");
  await app.find(".row .plain", ">>>>");
  await app.open("Prune the roses");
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
  await app.menu(ROW, "Slow text", "Move to trash");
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
  app.env.THREADKEEP_HOME = join(app.home, "bin/xdg-open");
  await app.restart();
  await app.find("[role=alert]", "Threadkeep cannot open its library");
  expect((await app.texts("[role=alert]")).join()).not.toContain(app.home);
});
