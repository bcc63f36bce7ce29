// A scratch home with the real agents, the mock model and `threadkeep rpc`.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { test as base } from "vitest";
import { historyOf, startModel } from "./model.js";
import { settings, variables } from "./settings.js";
import { Terminal } from "./terminal.js";

const BINARIES = process.env.E2E_BINARIES ?? fileURLToPath(new URL("../../../target/debug", import.meta.url));
const NEXT_PROMPT = "carry on please";

class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), "threadkeep-agents-")));
  project = join(this.path, "it's my app");
  /** Where a test may move the project. */
  moved = join(this.path, "moved 应用");
  #replies = new Map();

  constructor(model) {
    this.model = model;
    this.env = {
      ...variables(model.url),
      HOME: this.path,
      THREADKEEP_HOME: join(this.path, "library"),
      PATH: `${process.env.AGENT_PROGRAMS}:${process.env.PATH}`,
      LANG: "C.UTF-8",
      SHELL: "/bin/sh",
    };
    mkdirSync(this.project);
    for (const [name, text] of Object.entries(settings(model.url, [this.project, this.moved]))) this.write(name, text);
  }

  write(name, text) {
    const path = join(this.path, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** Runs an agent without a terminal, and returns what it printed. */
  async run(program, ...args) {
    const running = promisify(execFile)(program, args, { env: this.env, cwd: this.project, timeout: 180_000 });
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    return stdout + stderr;
  }

  async inTerminal(command, use, folder = this.path) {
    const terminal = new Terminal(command, folder, this.env);
    try {
      return await use(terminal);
    } finally {
      await terminal.close();
    }
  }

  /** Runs a resume command as a user would, waits for `shown`, types a prompt, and returns what the model got. */
  resume(command, shown) {
    const sent = () => this.model.requests.map(historyOf).find((history) => history.includes(NEXT_PROMPT));
    return this.inTerminal(command, async (terminal) => {
      await terminal.shows(shown);
      await terminal.submit(NEXT_PROMPT, sent);
      return sent();
    });
  }

  async rpc(method, params = {}) {
    this.server ??= this.#startServer();
    const id = this.#replies.size + 1;
    const answered = new Promise((resolve) => this.#replies.set(id, resolve));
    this.server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const { result, error } = await answered;
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  }

  #startServer() {
    const server = spawn(join(BINARIES, "threadkeep"), ["rpc"], { env: this.env, stdio: ["pipe", "pipe", "inherit"] });
    createInterface(server.stdout).on("line", (line) => {
      const reply = JSON.parse(line);
      this.#replies.get(reply.id)?.(reply);
    });
    return server;
  }

  /** The newest session of an agent, after a sync. */
  async session(agent) {
    await this.rpc("sync");
    return (await this.rpc("list_sessions")).sessions.find((session) => session.agent === agent);
  }

  async dispose() {
    if (this.server?.exitCode === null) await Promise.all([once(this.server, "exit"), this.server.stdin.end()]);
    this.model.stop();
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  home: async ({}, use) => {
    const home = new Home(await startModel());
    await use(home);
    await home.dispose();
  },
});
