// Conversations, titles and folder names that try to be more than text.
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Key } from "webdriverio";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { makeFolder, submit } from "./support/forms.js";
import { HIT, ROW, TOAST } from "./support/window.js";

const HEADING = ".line.heading";
/** Closes any isolate around it, and then reverses what follows. */
const REVERSAL = "\u2069\u202e";
const requests = [];
const listener = createServer((request, response) => {
  requests.push(request.url);
  response.end();
});
let origin;

const app = useApp(async (home) => {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${listener.address().port}`;
  const opener = '#!/bin/sh\necho "$1" >> "$HOME/opened"\n';
  writeFileSync(join(makeFolder(home, "bin"), "xdg-open"), opener, { mode: 0o755 });

  const html = `<img src="${origin}/html" onerror="window.ran=1"><script>window.ran=1</script>`;
  const escapes = `\u001b[31mred\u001b]0;window title\u0007\u001b]8;;${origin}/escape\u0007link\u001b]8;;\u0007`;
  const text = `${REVERSAL}${html} $(touch ran) $t(common.close) {{count}} ${escapes}`;
  const folder = makeFolder(home, `lair${REVERSAL}<img src=x onerror=window.ran=1>'$(touch ran)\u001b[31m`);
  const links = `![remote](${origin}/image) [script](javascript:window.ran=1) [web](${origin}/page)`;
  const maths = `$\\href{${origin}/tex}{a}$ $\\includegraphics{${origin}/tex}$`;
  const session = new ClaudeSession(home, "any")
    .prompt(`Hostile ${text}`)
    .tool(`Bash${REVERSAL}`, { command: text }, text)
    .tool("Edit", { file_path: `${folder}/${text}`, old_string: "a", new_string: text }, "Edited.")
    .reply(`${text}\n\n${links} ${maths} &#x202e; \`${REVERSAL}\`\n\n\`\`\`html\n${text}\n\`\`\``);
  const quoted = (value) => JSON.stringify(value).slice(1, -1);
  const records = readFileSync(session.path, "utf8")
    .replaceAll("/projects/any", () => quoted(folder))
    .replaceAll("test-model", () => quoted(`model${text}`));
  const title = { type: "custom-title", customTitle: `Hostile ${text}`, sessionId: session.sessionId };
  writeFileSync(session.path, `${records}${JSON.stringify(title)}\nnot a record\n`);
  new ClaudeSession(home, "garden").turn("Prune the roses");
});
afterAll(() => listener.close());

/** Nothing on screen has run, loaded or can reorder its neighbours. */
async function expectInert() {
  const page = await app.browser.execute(() => {
    const tooltips = [...document.querySelectorAll("[title]")].map((it) => it.title);
    // The window's own isolates come in pairs.
    const text = [document.body.textContent, ...tooltips].join().replace(/\u2068([^\u2068\u2069]*)\u2069/g, "$1");
    return {
      reordering: text.match(/.{0,30}[\u202a-\u202e\u2066-\u2069]/gs),
      active: [...document.querySelectorAll("body :is(img, iframe, script, [href]:not(.markdown a))")].map(String),
      ran: window.ran ?? null,
      title: document.title,
    };
  });
  expect({ ...page, requests }).toEqual({ reordering: null, active: [], ran: null, title: "Threadkeep", requests: [] });
}

async function expectInertDialog(text) {
  await app.find(".dialog", text);
  await expectInert();
  await app.press(Key.Escape);
  await app.see(".dialog").toEqual([]);
}

test("the list, the header, a tab and the messages show it as text", async () => {
  await app.find(HEADING, "<img src=x");
  await app.open("Hostile");
  await app.menu(ROW, "Hostile", "tab");
  await app.find(".tab", "<img");
  await app.click("[data-action=showOutline]");
  await app.find(".outline", "<img");
  for (const tool of ["Edit", "Bash"]) await app.click(".fold button", tool);
  await app.find(".diff ins", "<U+2069><U+202E><img");
  await app.find(".output.command", "<U+202E><img");
  await app.find(".code-block .hljs-string");
  await app.see(".markdown a").toEqual(expect.arrayContaining([" remote", "web"]));
  await app.click(".markdown span", "script");
  expect(await app.texts(".markdown a")).not.toContain("script");
  await expectInert();
});

test("search results, the palette and the overview show it as text", async () => {
  for (const query of ["hostile", "onerror role:tool"]) {
    await app.search(query);
    await app.find(`${HIT} mark`, query.slice(1, 7));
    await expectInert();
  }
  await app.press(Key.Ctrl, "k");
  await expectInertDialog("<img");
  await app.press(Key.Ctrl, "4");
  await app.find(".shares", "<img src=x");
  await expectInert();
  await app.click(".shares button", "<script>");
  await app.find(".filter-chips", "<script>");
  await expectInert();
});

test("toasts and dialogs show it as text", async () => {
  await app.menu(ROW, "Hostile", "Pin");
  await app.find(TOAST, "<img");
  for (const [line, name, item, shown] of [
    [ROW, "Hostile", "Archive", "<img"],
    [ROW, "Hostile", "Resume in the agent", "claude --resume"],
    [ROW, "Prune the roses", "Move to…", "<img src=x"],
    [HEADING, "lair", "Rename", "<img src=x"],
    [HEADING, "lair", "Merge into", "$(touch ran)"],
    [HEADING, "lair", "Remove", "$(touch ran)"],
  ]) {
    await app.menu(line, name, item);
    await expectInertDialog(shown);
  }
});

test("a folder's name is not run when its conversation is resumed", async () => {
  const programs = {
    "xdg-terminal-exec": 'cd "$HOME"; exec "$@"',
    claude: 'pwd > "$HOME/resumed"',
    touch: ': > "$HOME/ran"',
  };
  for (const [name, script] of Object.entries(programs)) {
    writeFileSync(join(app.home, "bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  await app.menu(ROW, "Hostile", "Resume in the agent");
  await submit(app, "Open in terminal");
  await expect.poll(() => written("resumed")).toContain("'$(touch ran)");
  expect(existsSync(join(app.home, "ran"))).toBe(false);
});

function written(name) {
  const path = join(app.home, name);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

test("a web link opens in the browser, not in the window", async () => {
  await app.open("Hostile");
  await app.click(".markdown a", "web");
  await expect.poll(() => written("opened")).toBe(`${origin}/page\n`);
  await app.find("h1", "Hostile");
  expect(requests).toEqual([]);
});

test("the page may not load, navigate to or open anything else", async () => {
  const attempt = (url) => {
    const { invoke } = window.__TAURI_INTERNALS__;
    const image = Object.assign(new Image(), { src: url });
    const tries = [
      fetch(url),
      image.decode(),
      invoke("plugin:opener|open_url", { url: "mailto:me@example.test" }),
      invoke("plugin:window|title"),
    ];
    return Promise.allSettled(tries).then((results) => {
      location.href = url;
      return results.map(({ status }) => status);
    });
  };
  expect(await app.browser.execute(attempt, `${origin}/direct`)).toEqual(Array(4).fill("rejected"));
  await app.open("Prune the roses");
  expect(requests).toEqual([]);
});
