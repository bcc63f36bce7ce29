// A shell command in a real terminal, since the agents' pickers and resumed sessions are interactive.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, vi } from "vitest";

export const PATIENCE = { timeout: Number(process.env.AGENT_PATIENCE_MS ?? 90_000), interval: 250 };

export class Terminal {
  constructor(command, folder, env) {
    this.socket = join(env.HOME, `tmux-${crypto.randomUUID().slice(0, 8)}`);
    this.options = { env, cwd: folder, encoding: "utf8" };
    // `cat` keeps an error on the screen.
    this.tmux("new-session", "-d", "-x", "160", "-y", "100", "sh", "-c", `${command}; cat`);
    this.pid = this.tmux("display-message", "-p", "#{pane_pid}").trim();
  }

  tmux(...args) {
    return execFileSync("tmux", ["-u", "-S", this.socket, ...args], this.options);
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  shows(text) {
    return vi.waitFor(() => expect(this.screen()).toContain(text), PATIENCE);
  }

  /** An agent that is still starting drops keys, and one may take a quick Enter for part of a paste. */
  async submit(text, hasArrived) {
    await vi.waitFor(
      () => {
        const keys = this.screen().includes(text) ? ["Enter"] : ["-l", text];
        if (!hasArrived()) this.tmux("send-keys", ...keys);
        expect(hasArrived(), this.screen()).toBeTruthy();
      },
      { ...PATIENCE, interval: 1500 },
    );
  }

  /** Ends every process of this terminal's session. */
  async close() {
    const pids = () => {
      const rows = spawnSync("ps", ["-s", this.pid, "-o", "pid=,stat="], { encoding: "utf8" }).stdout.split("\n");
      return rows.filter((row) => row && !row.includes("Z")).map((row) => String(Number.parseInt(row, 10)));
    };
    await vi.waitFor(() => {
      spawnSync("sh", ["-c", 'kill -KILL "$@"', "sh", ...pids()]);
      expect(pids()).toEqual([]);
    }, PATIENCE);
  }
}
