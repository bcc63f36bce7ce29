import { appendFileSync, mkdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";

const FLUSH_BYTES = 1 << 20;

/**
 * One session's file of JSON lines. A subclass sets `path` and writes an agent's records.
 * @abstract
 */
export class Transcript {
  /** Relative to the home folder. */
  path = "";
  bytes = 0;
  hasTools = true;
  /** @type {Buffer[]} */
  #pending = [];
  #flushed = 0;

  /**
   * @param {string} home
   * @param {string} cwd
   * @param {number} start
   * @param {import("../random.mjs").Random} random
   */
  constructor(home, cwd, start, random) {
    this.home = home;
    this.cwd = cwd;
    this.now = start;
    this.random = random;
    this.id = random.uuid();
  }

  /**
   * Runs once every session is written.
   * @type {(home: string, sessions: import("../index.mjs").Session[]) => void | Promise<void>}
   */
  static finish = () => {};

  /** @type {(text: string, base64Png?: string) => void} */
  user() {}

  /** @type {(text: string) => void} */
  assistant() {}

  /** @type {(text: string) => void} */
  thinking() {}

  /**
   * `details` is what the agent keeps for its own display.
   * @type {(name: string, input: Record<string, string>, output: string, details: object) => void}
   */
  tool() {}

  /** @type {(command: string, output: string) => void} */
  shell(command, output) {
    const details = { stdout: output, stderr: "", interrupted: false, isImage: false };
    this.tool("Bash", { command, description: `Run ${command.split(" ")[0]}` }, output, details);
  }

  /** @type {(path: string, content: string) => void} */
  read(path, content) {
    const [filePath, lines] = [`${this.cwd}/${path}`, content.split("\n")];
    const numbered = lines.map((line, index) => `${String(index + 1).padStart(6)}→${line}`).join("\n");
    const file = { filePath, content, numLines: lines.length, startLine: 1, totalLines: lines.length };
    this.tool("Read", { file_path: filePath }, numbered, { type: "text", file });
  }

  /** @type {(path: string, oldString: string, newString: string, originalFile: string) => void} */
  edit(path, oldString, newString, originalFile) {
    const filePath = `${this.cwd}/${path}`;
    const input = { file_path: filePath, old_string: oldString, new_string: newString };
    const details = { filePath, oldString, newString, originalFile, userModified: false, replaceAll: false };
    this.tool("Edit", input, `The file ${filePath} has been updated successfully.`, details);
  }

  /** @type {(path: string, content: string) => void} */
  create(path, content) {
    const filePath = `${this.cwd}/${path}`;
    const details = { type: "create", filePath, content, structuredPatch: [] };
    this.tool("Write", { file_path: filePath, content }, `File created successfully at: ${filePath}`, details);
  }

  /** Moves the clock on by a few seconds. */
  tick() {
    this.now += 1 + this.random.below(8000);
    return new Date(this.now).toISOString();
  }

  /** @param {object} record */
  write(record) {
    const line = Buffer.from(`${JSON.stringify(record)}\n`);
    this.#pending.push(line);
    this.bytes += line.length;
    if (this.bytes - this.#flushed > FLUSH_BYTES) this.#flush();
  }

  close() {
    this.#flush();
    utimesSync(join(this.home, this.path), this.now / 1000, this.now / 1000);
  }

  #flush() {
    const path = join(this.home, this.path);
    if (this.#flushed === 0) mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, Buffer.concat(this.#pending.splice(0)));
    this.#flushed = this.bytes;
  }
}
