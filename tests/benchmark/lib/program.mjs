import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../scripts/lib/process.mjs";
import { cpuSeconds, processTree, residentMegabytes } from "./usage.mjs";

const SAMPLE_MS = 100;
const QUIET_MS = 1500;
const QUIET_CPU_SECONDS = 0.03;

/** @type {Set<Program>} */
const running = new Set();

/** Ends what a part left running when it failed or was interrupted. */
export function killPrograms() {
  for (const program of running) program.signal("SIGKILL");
}

/** A long-running process under measurement, together with its children. */
export class Program {
  #peak = 0;
  #log = "";

  /**
   * @param {string} path
   * @param {string[]} args
   * @param {import("./home.mjs").Home} home
   */
  constructor(path, args, home) {
    this.began = performance.now();
    this.child = spawn(path, args, { cwd: home.path, env: home.env, detached: true });
    this.pid = this.child.pid ?? Number.NaN;
    this.child.stderr.on("data", (text) => {
      this.#log = (this.#log + text).slice(-2000);
    });
    const sampler = setInterval(() => this.peakMegabytes(), SAMPLE_MS);
    running.add(this);
    this.ended = once(this.child, "exit").finally(() => {
      clearInterval(sampler);
      running.delete(this);
    });
  }

  sinceLaunch() {
    return performance.now() - this.began;
  }

  cpuSeconds() {
    return cpuSeconds(this.pid);
  }

  megabytes() {
    return residentMegabytes(processTree(this.pid), "VmRSS");
  }

  /** The kernel knows the peak of one process. That of several together has to be sampled. */
  peakMegabytes() {
    this.#peak = Math.max(this.#peak, this.megabytes(), residentMegabytes([this.pid], "VmHWM"));
    return this.#peak;
  }

  /** Waits for background work to end. */
  async settle() {
    for (let before = Number.NEGATIVE_INFINITY; this.cpuSeconds() - before > QUIET_CPU_SECONDS;) {
      before = this.cpuSeconds();
      await sleep(QUIET_MS);
    }
  }

  /** For when the rest of its background work is of no interest. */
  async kill() {
    this.signal("SIGKILL");
    await this.ended;
  }

  failure() {
    return new Failure(`${this.child.spawnfile} ended early.\n${this.#log}`);
  }

  /** @param {NodeJS.Signals} name */
  signal(name) {
    if (running.has(this)) process.kill(-this.pid, name);
  }
}

/**
 * Times a short command from its start to its exit.
 * @param {string} path
 * @param {string[]} args
 * @param {import("./home.mjs").Home} home
 * @returns {Promise<import("./timing.mjs").Timed<string>>}
 */
export async function timeCommand(path, args, home, goodCodes = [0]) {
  const began = performance.now();
  const child = spawn(path, args, { cwd: home.path, env: home.env, stdio: ["ignore", "pipe", "inherit"] });
  const [output, [code]] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
  const ms = performance.now() - began;
  if (!goodCodes.includes(code)) throw new Failure(`Failed with exit code ${code}: ${path} ${args.join(" ")}`);
  return { ms, value: Buffer.concat(output).toString() };
}
