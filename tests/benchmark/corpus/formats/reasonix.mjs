import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { intoFrames } from "./containers.mjs";
import { Transcript } from "./transcript.mjs";

const CODEC = "reasonix.session.linear/v4";

/** One message a line. */
export class ReasonixLegacy extends Transcript {
  folder = `.reasonix/projects/${this.cwd.replaceAll("/", "-")}`;
  path = `${this.folder}/sessions/${this.id}.jsonl`;
  /** @type {string[]} */
  #reasoning = [];

  /** @type {Transcript["user"]} */
  user(content, image) {
    const images = image && [`data:image/png;base64,${image}`];
    this.message({ role: "user", origin: "user", content, images, createdAt: Date.parse(this.tick()) });
  }

  /** @type {Transcript["thinking"]} */
  thinking(text) {
    this.#reasoning.push(text);
  }

  /** @type {Transcript["assistant"]} */
  assistant(content) {
    this.#reply({ content });
  }

  /** @type {Transcript["tool"]} */
  tool(name, input, content) {
    const id = this.random.token("call_");
    this.#reply({ tool_calls: [{ id, name, arguments: JSON.stringify(input) }] });
    this.message({ role: "tool", tool_call_id: id, name, content });
  }

  /** @param {object} fields */
  message(fields) {
    this.record({ id: this.random.bytes(13).toString("hex").toUpperCase(), ...fields });
  }

  /** @param {object} message */
  record(message) {
    this.write(message);
  }

  /** @param {object} fields */
  #reply(fields) {
    this.message({
      role: "assistant",
      reasoning_content: this.#reasoning.splice(0).join("\n") || undefined,
      ...fields,
    });
  }
}

/** A commit for each message. `bytes` counts the records before they are compressed into frames. */
export class Reasonix extends ReasonixLegacy {
  path = `${this.folder}/sessions-v4/${this.id.replaceAll("-", "")}/events.frames`;
  #createdAt = this.tick();
  #seq = 0;

  static finish = intoFrames;

  /** @type {ReasonixLegacy["record"]} */
  record(message) {
    const [commitId, id, seq] = [this.#hex(), this.#hex(), ++this.#seq];
    const span = { commitId, firstSeq: seq, eventCount: 1 };
    const operation = { operationId: this.#hex(), operationHash: this.#hex() + this.#hex(), writerGeneration: 1 };
    const payload = Buffer.from(JSON.stringify({ message })).toString("base64");
    const digest = createHash("sha256");
    for (const record of [
      this.#frame("batch/begin", { ...span, ...operation, createdAt: this.tick() }),
      this.#frame("batch/event", { event: { id, seq, kind: "message/complete", payload } }),
    ]) {
      digest.update(`${JSON.stringify(record)}\0`);
    }
    this.#frame("batch/end", { ...span, sha256: digest.digest("hex") });
  }

  close() {
    super.close();
    const folder = dirname(join(this.home, this.path));
    const about = { sessionId: this.id.replaceAll("-", ""), createdAt: this.#createdAt };
    const manifest = { schemaVersion: 4, codec: CODEC, storageRevision: 3, writerGeneration: 1, ...about };
    writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
    writeFileSync(join(folder, "header.json"), JSON.stringify({ schemaVersion: 1, cwd: this.cwd, ...about }));
  }

  /** @type {(recordType: string, fields: object) => object} */
  #frame(recordType, fields) {
    const record = { schemaVersion: 4, codec: CODEC, recordType, ...fields };
    this.write(record);
    return record;
  }

  #hex() {
    return this.random.bytes(16).toString("hex");
  }
}
