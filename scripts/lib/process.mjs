import { spawn, spawnSync } from "node:child_process";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A failure that its message fully explains, so it is shown without a stack trace. */
export class Failure extends Error {
  /** @param {string} message */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** @param {string} message */
export function say(message) {
  console.error(`==> ${message}`);
}

/** @param {() => Promise<void>} script */
export async function main(script) {
  try {
    await script();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = error.exitCode;
  }
}

/**
 * Runs a program in the repository on our terminal. Signals are passed on rather than obeyed,
 * so that callers can clean up once the program has ended.
 * @param {string} program
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function run(program, args, env = process.env) {
  const child = spawn(program, args, { cwd: ROOT, env, stdio: "inherit" });
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  const forward = (/** @type {NodeJS.Signals} */ signal) => child.kill(signal);
  for (const signal of signals) process.on(signal, forward);

  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(new Failure(`Could not run ${program}: ${error.message}`)));
    child.on("close", (code, signal) => {
      for (const name of signals) process.off(name, forward);
      const command = [program, ...args].join(" ");
      if (signal) reject(new Failure(`Stopped by ${signal}: ${command}`, 128 + constants.signals[signal]));
      else if (code) reject(new Failure(`Failed with exit code ${code}: ${command}`, code));
      else resolve();
    });
  });
}

/**
 * What a program prints, or null when it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function capture(program, args) {
  const result = spawnSync(program, args, { cwd: ROOT, encoding: "utf8" });
  return result.status === 0 ? result.stdout : null;
}

/**
 * The command line for the npm that started us. Going through Node avoids needing a shell on Windows.
 * @param {string[]} args
 * @returns {[string, string[]]}
 */
export function npm(...args) {
  const script = process.env.npm_execpath;
  return script ? [process.execPath, [script, ...args]] : ["npm", args];
}
