import { intoOpenCodeDatabase } from "./containers.mjs";
import { Transcript } from "./transcript.mjs";

const MODEL = { providerID: "anthropic", modelID: "claude-sonnet-4-5" };

/** Each line is a table's name and a row, for `finish` to insert. */
export class OpenCode extends Transcript {
  path = `${this.id}.rows`;
  #session = `ses_${this.id.replaceAll("-", "")}`;
  #created = this.now;
  #prompt = "";
  /** The parts of the model call that is under way. @type {object[]} */
  #parts = [];

  static finish = intoOpenCodeDatabase;

  /** @type {Transcript["user"]} */
  user(text, image) {
    this.#endStep("stop");
    const files = image ? [{ type: "file", mime: "image/png", url: `data:image/png;base64,${image}` }] : [];
    this.#prompt = this.#message({ role: "user", model: MODEL }, [{ type: "text", text }, ...files]);
  }

  /** @type {Transcript["thinking"]} */
  thinking(text) {
    const metadata = { anthropic: { signature: this.random.bytes(300).toString("base64") } };
    this.#parts.push({ type: "reasoning", text, metadata });
  }

  /** @type {Transcript["assistant"]} */
  assistant(text) {
    this.#parts.push({ type: "text", text });
  }

  /** @type {Transcript["tool"]} */
  tool(name, input, output) {
    const metadata = name === "Bash" ? { output, exit: 0 } : { preview: output.split("\n", 20).join("\n") };
    const state = { status: "completed", input, output, metadata, time: { start: this.now, end: this.now } };
    this.#parts.push({ type: "tool", tool: name.toLowerCase(), callID: this.random.token("toolu_"), state });
    this.#endStep("tool-calls");
  }

  close() {
    this.#endStep("stop");
    this.write(["session", this.#session, "global", this.cwd, `Session ${this.id}`, this.#created, this.now]);
    super.close();
  }

  /** @param {string} finish */
  #endStep(finish) {
    if (this.#parts.length === 0) return;
    const [input, output] = [this.random.below(9000), this.random.below(1500)];
    const tokens = { input, output, reasoning: 0, cache: { write: 0, read: this.random.below(150_000) } };
    const path = { cwd: this.cwd, root: this.cwd };
    const parts = [{ type: "step-start" }, ...this.#parts.splice(0), { type: "step-finish", reason: finish, tokens }];
    this.#message({ role: "assistant", parentID: this.#prompt, path, tokens, ...MODEL, finish }, parts);
  }

  /** @type {(data: object, parts: object[]) => string} */
  #message(data, parts) {
    const id = this.#ascendingId("msg_");
    const time = { created: this.now, completed: this.now };
    this.write(["message", id, this.#session, this.now, this.now, { ...data, agent: "build", time }]);
    for (const part of parts)
      this.write(["part", this.#ascendingId("prt_"), id, this.#session, this.now, this.now, part]);
    return id;
  }

  /** @param {string} prefix */
  #ascendingId(prefix) {
    return prefix + Date.parse(this.tick()).toString(16) + this.random.token("").slice(0, 14);
  }
}
