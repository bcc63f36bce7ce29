import { createHash } from "node:crypto";
import { basename } from "node:path";
import { Transcript } from "./transcript.mjs";

export class GeminiCli extends Transcript {
  #name = `session-${this.tick().slice(0, 16).replace(":", "-")}-${this.id.slice(0, 8)}`;
  path = `.gemini/tmp/${basename(this.cwd)}/chats/${this.#name}.jsonl`;
  /** @type {object[]} */
  #thoughts = [];

  /** @type {Transcript["user"]} */
  user(text, data) {
    if (this.bytes === 0) {
      const [projectHash, startTime] = [createHash("sha256").update(this.cwd).digest("hex"), this.tick()];
      this.write({ sessionId: this.id, projectHash, startTime, lastUpdated: startTime, kind: "main" });
    }
    this.#message("user", { content: [{ text }, ...(data ? [{ inlineData: { mimeType: "image/png", data } }] : [])] });
  }

  /** @type {Transcript["thinking"]} */
  thinking(description) {
    this.#thoughts.push({ subject: "Planning", description, timestamp: this.tick() });
  }

  /** @type {Transcript["assistant"]} */
  assistant(content) {
    this.#reply(content);
  }

  /**
   * The reply is written again once its call has ended, and the result once more as the user's.
   * @type {Transcript["tool"]}
   */
  tool(name, args, output) {
    const id = this.random.token("call_");
    const result = [{ functionResponse: { id, name, response: { output } } }];
    this.write({
      ...this.#reply(""),
      toolCalls: [{ id, name, args, result, status: "success", timestamp: this.tick() }],
    });
    this.#message("user", { content: result });
  }

  /** @param {string} content */
  #reply(content) {
    const [input, output] = [this.random.below(150_000), this.random.below(1500)];
    const tokens = { input, output, cached: 0, thoughts: 0, tool: 0, total: input + output };
    return this.#message("gemini", { content, thoughts: this.#thoughts.splice(0), tokens, model: "gemini-2.5-pro" });
  }

  /** @type {(type: string, fields: object) => object} */
  #message(type, fields) {
    const message = { id: this.random.uuid(), timestamp: this.tick(), type, ...fields };
    this.write(message);
    this.write({ $set: { lastUpdated: message.timestamp } });
    return message;
  }
}
