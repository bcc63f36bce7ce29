import { Transcript } from "./transcript.mjs";

export class ClaudeCode extends Transcript {
  path = `.claude/projects/${this.cwd.replace(/[^A-Za-z0-9]/g, "-")}/${this.id}.jsonl`;
  /** @type {string | null} */
  #parent = null;
  /**
   * A reply takes one line for each block, and they share this.
   * @type {{ id: string, requestId: string, usage: object } | null}
   */
  #reply = null;

  /** @type {Transcript["user"]} */
  user(text, data) {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data } };
    this.#entry("user", { role: "user", content: data ? [{ type: "text", text }, image] : text });
  }

  /** @type {Transcript["assistant"]} */
  assistant(text) {
    this.#block({ type: "text", text });
  }

  /** @type {Transcript["thinking"]} */
  thinking(thinking) {
    this.#block({ type: "thinking", thinking, signature: this.random.bytes(300).toString("base64") });
  }

  /** @type {Transcript["tool"]} */
  tool(name, input, content, toolUseResult) {
    const id = this.random.token("toolu_");
    this.#block({ type: "tool_use", id, name, input });
    this.#entry(
      "user",
      { role: "user", content: [{ tool_use_id: id, type: "tool_result", content }] },
      { toolUseResult },
    );
  }

  /** @param {object} block */
  #block(block) {
    const { random } = this;
    this.#reply ??= {
      id: random.token("msg_"),
      requestId: random.token("req_"),
      usage: {
        input_tokens: random.below(20),
        cache_creation_input_tokens: random.below(9000),
        cache_read_input_tokens: random.below(150_000),
        output_tokens: random.below(1500),
        service_tier: "standard",
      },
    };
    const { id, requestId, usage } = this.#reply;
    const message = { model: "claude-sonnet-4-5-20250929", id, type: "message", role: "assistant", content: [block] };
    this.#entry("assistant", { ...message, stop_reason: null, stop_sequence: null, usage }, { requestId });
  }

  /** @type {(type: string, message: object, extra?: object) => void} */
  #entry(type, message, extra) {
    const uuid = this.random.uuid();
    this.write({
      parentUuid: this.#parent,
      isSidechain: false,
      userType: "external",
      cwd: this.cwd,
      sessionId: this.id,
      version: "2.1.30",
      gitBranch: "main",
      type,
      message,
      uuid,
      timestamp: this.tick(),
      ...extra,
    });
    this.#parent = uuid;
    if (type === "user") this.#reply = null;
  }
}
