// Runs the built app under WebKitWebDriver, in a scratch home and a cleared environment.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { drive } from "./driver.js";
import { Window } from "./window.js";

const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const BINARIES = process.env.E2E_BINARIES ?? fromRoot("target/debug");

export class App extends Window {
  home = realpathSync(mkdtempSync(join(tmpdir(), "threadkeep-e2e-")));
  env = {
    HOME: this.home,
    THREADKEEP_HOME: join(this.home, "library"),
    PATH: `${join(this.home, "bin")}:${process.env.PATH}`,
    DISPLAY: process.env.DISPLAY,
    XAUTHORITY: process.env.XAUTHORITY,
    LANG: "C.UTF-8",
    NO_AT_BRIDGE: "1",
    WEBKIT_DISABLE_DMABUF_RENDERER: "1",
  };

  async start() {
    this.driver = await drive(join(BINARIES, "threadkeep-desktop"), [], this.env);
    this.browser = this.driver.browser;
    await this.find(".panes");
  }

  /** Kills the app, so that whatever is there after a restart has survived a crash. */
  async stop() {
    await this.driver?.stop();
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  /** Runs the command line on the same library, as another process. */
  cli(args, input) {
    return execFileSync(join(BINARIES, "threadkeep"), args, { env: this.env, input, encoding: "utf8", stdio: "pipe" });
  }

  rpc(method, params = {}) {
    const output = this.cli(["rpc"], `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    const reply = output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .find(({ id }) => id === 1);
    if (reply.error) throw new Error(JSON.stringify(reply.error));
    return reply.result;
  }
}

/** One app for the tests of a file, on the home that `prepare` fills. Each test starts on a freshly loaded page. */
export function useApp(prepare) {
  const app = new App();
  beforeAll(async () => {
    await prepare(app.home);
    await app.start();
  });
  let isFirst = true;
  beforeEach(async ({ task, onTestFailed }) => {
    if (!isFirst) await app.reload();
    isFirst = false;
    onTestFailed(async () => {
      mkdirSync(fromRoot("tests/artifacts"), { recursive: true });
      // Not a screenshot: the driver can wait for ever for an idle page to paint.
      const page = await app.browser.getPageSource();
      writeFileSync(fromRoot(`tests/artifacts/${task.name.replace(/\W+/g, "-")}.html`), page);
    });
  });
  afterAll(async () => {
    await app.stop();
    rmSync(app.home, { recursive: true, force: true, maxRetries: 5 });
  });
  return app;
}
