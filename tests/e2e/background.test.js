// The app as the system starts it at login. With no webview there is nothing for WebDriver to drive, so xdotool does.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ClaudeSession } from "./support/agents.js";
import { App, BINARIES } from "./support/app.js";
import { makeFolder } from "./support/forms.js";

let app;
let launched;

beforeEach(() => {
  app = new App();
  launched = [];
});

afterEach(() => {
  for (const child of launched) child.kill("SIGKILL");
  rmSync(app.home, { recursive: true, force: true, maxRetries: 5 });
});

function launch(...args) {
  launched.push(spawn(join(BINARIES, "threadkeep-desktop"), args, { env: app.env, stdio: "ignore" }));
  return launched.at(-1);
}

const xdotool = (...args) => spawnSync("xdotool", args.map(String), { encoding: "utf8" }).stdout.trim();
const windowOf = ({ pid }) => xdotool("search", "--all", "--onlyvisible", "--pid", pid, "--name", "^Threadkeep$");

/** The page may not have loaded yet, so the keys are pressed until they have had their effect. */
function pressUntil(child, chord, isDone) {
  const press = () => {
    const window = windowOf(child);
    if (window) xdotool("windowfocus", window, "key", chord);
    return isDone();
  };
  return expect.poll(press, { interval: 500 }).toBe(true);
}

async function expectKept(prompt) {
  const vault = join(app.env.THREADKEEP_HOME, "vault");
  const count = () => (existsSync(vault) ? readdirSync(vault).length : 0);
  const before = count();
  new ClaudeSession(app.home, "shop").turn(prompt);
  await expect.poll(count).toBe(before + 1);
}

test("at login it keeps files with no window, shows one on a launch, outlives it, and quits when told", async () => {
  writeFileSync(join(makeFolder(app.home, ".config/autostart"), "Threadkeep.desktop"), "");
  const running = launch("--background");
  await expectKept("While nobody looks");
  const second = launch("--background");
  await expect.poll(() => second.exitCode).toBe(0);
  await expectKept("Still unseen");
  expect(windowOf(running)).toBe("");

  launch();
  await expect.poll(() => windowOf(running)).not.toBe("");
  await pressUntil(running, "ctrl+shift+w", () => !windowOf(running));
  await expectKept("After the window closed");

  launch();
  await pressUntil(running, "ctrl+q", () => running.exitCode === 0);
});

test("without start at login, closing the window ends the app", async () => {
  const running = launch();
  await pressUntil(running, "ctrl+shift+w", () => running.exitCode === 0);
});
