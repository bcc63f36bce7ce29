import { once } from "node:events";
import { existsSync } from "node:fs";
import { Agent, get } from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { capture, Failure, run, say } from "../../../scripts/lib/process.mjs";
import { Program } from "../lib/program.mjs";

/** @typedef {import("./contender.mjs").Contender} Contender */

export const AGENTSVIEW_VERSION = "0.46.1";
const PORT = 18080;
const NO_TELEMETRY = { AGENTSVIEW_TELEMETRY_ENABLED: "0", DO_NOT_TRACK: "1", AGENTSVIEW_DISABLE_UPDATE_CHECK: "1" };
/** Without this it hides sessions of one prompt. */
const EVERYTHING = { include_one_shot: "true" };

/** @param {string} folder */
const packageIn = (folder) => join(folder, `agentsview-${AGENTSVIEW_VERSION}`);
/** @param {string} folder */
const binaryIn = (folder) => join(packageIn(folder), "agentsview/bin/agentsview");

/** @param {string} folder */
export async function installAgentsview(folder) {
  if (existsSync(binaryIn(folder))) return;
  if (capture("python3", ["-m", "pip", "--version"]) === null) {
    throw new Failure("agentsview comes from PyPI. Install Python 3 with pip (Debian: python3-pip), then try again.");
  }
  say(`Installing agentsview ${AGENTSVIEW_VERSION} into ${packageIn(folder)}`);
  const pip = ["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary", ":all:", "--target", packageIn(folder)];
  await run("python3", [...pip, `agentsview==${AGENTSVIEW_VERSION}`]);
}

/**
 * `agentsview serve` with its default settings.
 * @implements {Contender}
 */
export class Agentsview extends Program {
  /** It syncs at most every five seconds. */
  appendPauseMs = 6000;
  #agent = new Agent({ keepAlive: true });

  /**
   * @param {{ folder: string }} bench
   * @param {import("../lib/home.mjs").Home} home
   */
  constructor({ folder }, home) {
    // It downloads a price list, and has no switch for that.
    if (Object.keys(networkInterfaces()).join() !== "lo") throw new Failure("agentsview must not reach a network.");
    const args = ["serve", "--no-browser", "--no-update-check", "--host", "127.0.0.1", "--port", String(PORT)];
    super(binaryIn(folder), args, { path: home.path, env: { ...home.env, ...NO_TELEMETRY } });
    this.child.stdout.resume();
  }

  /** @type {Contender["hasListed"]} */
  async hasListed(count) {
    if (this.child.exitCode !== null) throw this.failure();
    // It neither listens nor answers well until it is ready.
    const reply = await this.#get("/sessions", { limit: "1", ...EVERYTHING }).catch(() => null);
    return reply?.value.total >= count;
  }

  /** @type {Contender["listAll"]} */
  async listAll() {
    const ids = [];
    let cursor = "";
    do {
      const { value } = await this.#get("/sessions", { limit: "500", cursor, ...EVERYTHING });
      for (const { id } of value.sessions) ids.push(withoutAgent(id));
      cursor = value.next_cursor;
    } while (cursor);
    return ids;
  }

  /** A session that it lists is already indexed. */
  async finishSync() {}

  /** @type {Contender["sidebar"]} */
  async sidebar() {
    const { ms, value } = await this.#get("/sessions/sidebar-index", { limit: "500", ...EVERYTHING });
    return { ms, value: value.sessions.length };
  }

  /** @type {Contender["lastMessages"]} */
  async lastMessages({ id }, limit) {
    const { ms, value } = await this.#get(`/sessions/${id}/messages`, { limit: String(limit), direction: "desc" });
    return { ms, value: value.messages.length };
  }

  /** @type {Contender["search"]} */
  async search({ text, kind, within }) {
    if (within) {
      const { ms, value } = await this.#get(`/sessions/${within.id}/search`, { q: text });
      return { ms, value: (value.ordinals ?? []).slice(0, 30).map(() => async () => within.id) };
    }
    const q = kind === "phrase" ? `"${text}"` : kind === "prefix" ? `"${text}"*` : text;
    const { ms, value } = await (kind === "fragment"
      ? this.#get("/search/content", { pattern: text, mode: "substring", limit: "30", ...EVERYTHING })
      : this.#get("/search", { q, limit: "30" }));
    /** @type {{ session_id: string }[]} */
    const hits = value.results ?? value.matches ?? [];
    return { ms, value: hits.map((hit) => async () => withoutAgent(hit.session_id)) };
  }

  async stop() {
    this.#agent.destroy();
    this.signal("SIGTERM");
    await this.ended;
  }

  /** @type {(path: string, query: Record<string, string>) => Promise<import("../lib/timing.mjs").Timed<any>>} */
  async #get(path, query) {
    const request = { host: "127.0.0.1", port: PORT, path: `/api/v1${path}?${new URLSearchParams(query)}` };
    const asked = get({ ...request, agent: this.#agent });
    // From when the request is on its way, so that Node's own work before that is not held against the peer.
    let began = performance.now();
    asked.on("finish", () => {
      began = performance.now();
    });
    const [response] = await once(asked, "response");
    const chunks = await response.toArray();
    const ms = performance.now() - began;
    if (response.statusCode !== 200) throw new Failure(`agentsview answered ${path} with ${response.statusCode}.`);
    return { ms, value: JSON.parse(Buffer.concat(chunks).toString()) };
  }
}

/** @param {string} id */
function withoutAgent(id) {
  return id.replace(/^codex:/, "");
}
