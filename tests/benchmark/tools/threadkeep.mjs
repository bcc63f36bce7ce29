import { join } from "node:path";
import { Failure } from "../../../scripts/lib/process.mjs";
import { Program } from "../lib/program.mjs";
import { check } from "../lib/timing.mjs";

/** @typedef {import("../lib/timing.mjs").Timed<any>} Reply */
/** @typedef {import("./contender.mjs").Contender} Contender */

const NEWLINE = 10;

/** @param {import("../lib/home.mjs").Home} home */
export function libraryOf(home) {
  return join(home.path, ".local/share/threadkeep");
}

/**
 * `threadkeep rpc` with its default settings.
 * @implements {Contender}
 */
export class Threadkeep extends Program {
  appendPauseMs = 500;
  /** @type {Map<number, (reply: any, at: number) => void>} */
  #waiting = new Map();
  #lastId = 0;
  /** @type {Buffer[]} */
  #partial = [];

  /**
   * @param {{ binaries: string }} bench
   * @param {import("../lib/home.mjs").Home} home
   */
  constructor({ binaries }, home) {
    super(join(binaries, "threadkeep"), ["rpc"], home);
    this.home = home;
    this.child.stdout.on("data", (chunk) => this.#receive(chunk, performance.now()));
    this.child.on("close", () => {
      for (const answer of this.#waiting.values()) answer({ error: this.failure() }, 0);
    });
  }

  /** @type {(method: string, params?: object) => Promise<Reply>} */
  timed(method, params = {}) {
    const id = ++this.#lastId;
    const line = `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
    return new Promise((resolve, reject) => {
      const began = performance.now();
      this.#waiting.set(id, ({ result, error }, at) =>
        error ? reject(new Failure(`${method}: ${error.message}`)) : resolve({ ms: at - began, value: result }),
      );
      this.child.stdin.write(line, (error) => error && reject(this.failure()));
    });
  }

  /** @type {(method: string, params?: object) => Promise<any>} */
  async call(method, params) {
    return (await this.timed(method, params)).value;
  }

  /**
   * The target that the list gives for a session, as a client would hold it.
   * @param {{ path: string }} session
   */
  async target(session) {
    return (await this.call("get_session", { target: { sessionPath: join(this.home.path, session.path) } })).target;
  }

  /** @type {Contender["hasListed"]} */
  async hasListed(count) {
    return (await this.call("list_sessions", { limit: 1, offset: count - 1 })).sessions.length > 0;
  }

  /** Every page of the list, and how long each took. */
  async pages() {
    const pages = [await this.timed("list_sessions", { limit: 500 })];
    for (let cursor = pages[0].value.next; cursor; cursor = pages.at(-1)?.value.next) {
      pages.push(await this.timed("list_sessions", { limit: 500, cursor }));
    }
    return pages;
  }

  /** @type {Contender["listAll"]} */
  async listAll() {
    return (await this.pages()).flatMap((page) => page.value.sessions.map(idOf));
  }

  /**
   * Shows that the sessions were read whole, and not only listed.
   * @param {import("../corpus/index.mjs").Truth} truth
   */
  async checkPrompts({ sessions }) {
    const summaries = (await this.pages()).flatMap((page) => page.value.sessions);
    const stored = summaries.reduce((sum, { userMessages }) => sum + userMessages, 0);
    const written = sessions.reduce((sum, { prompts }) => sum + prompts, 0);
    // A corpus from elsewhere may not count them.
    check(Number.isNaN(written) || stored === written, `${written} prompts in the library, not ${stored}`);
  }

  /** @type {Contender["finishSync"]} */
  async finishSync() {
    const { problems } = await this.call("sync");
    if (problems > 0) throw new Failure(`Threadkeep met ${problems} problems in the corpus.`);
  }

  /** @type {Contender["sidebar"]} */
  async sidebar() {
    const { ms, value } = await this.timed("list_sessions", { limit: 500 });
    return { ms, value: value.sessions.length };
  }

  /** @type {Contender["lastMessages"]} */
  async lastMessages(session, limit) {
    const target = await this.target(session);
    const { ms, value } = await this.timed("history_page", { target, limit });
    return { ms, value: value.messages.length };
  }

  /** @type {Contender["search"]} */
  async search({ text, kind, within }) {
    const { ms, value } = await this.timed("search", {
      query: kind === "phrase" ? `"${text}"` : text,
      limit: 30,
      insideWords: kind === "fragment",
      target: within && (await this.target(within)),
    });
    const sessions = [];
    for (const { target, snippet } of value.hits) {
      if (snippet) sessions.push(async () => idOf(await this.call("get_session", { target })));
    }
    return { ms, value: sessions };
  }

  /**
   * Each save is a new title, which is read back.
   * @param {object} target
   */
  async rename(target) {
    const title = `Title ${this.#lastId}`;
    const reply = await this.timed("set_title", { target, title });
    check((await this.call("get_session", { target })).title === title, "the new title");
    return reply;
  }

  async stop() {
    this.child.stdin.end();
    await this.ended;
  }

  /** @type {(chunk: Buffer, at: number) => void} */
  #receive(chunk, at) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const reply = JSON.parse(Buffer.concat([...this.#partial.splice(0), chunk.subarray(start, end)]).toString());
      this.#waiting.get(reply.id)?.(reply, at);
      this.#waiting.delete(reply.id);
      start = end + 1;
    }
    this.#partial.push(chunk.subarray(start));
  }
}

/**
 * The corpus names each file after its session's UUID.
 * @param {{ sourcePath: string }} summary
 */
function idOf({ sourcePath }) {
  return sourcePath.slice(0, -".jsonl".length).slice(-36);
}
