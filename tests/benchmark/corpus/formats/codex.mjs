import { Transcript } from "./transcript.mjs";

export class Codex extends Transcript {
  #began = new Date(this.now).toISOString().slice(0, 19).replaceAll(":", "-");
  path = `.codex/sessions/${this.#began.slice(0, 10).replaceAll("-", "/")}/rollout-${this.#began}-${this.id}.jsonl`;
  #tokens = 0;

  /** @type {Transcript["user"]} */
  user(text, image) {
    const { id, cwd } = this;
    if (this.bytes === 0) {
      const program = { originator: "codex_cli_rs", cli_version: "0.98.0", source: "cli", model_provider: "openai" };
      this.#entry("session_meta", { id, timestamp: this.tick(), cwd, ...program, git: { branch: "main" } });
    }
    const settings = { approval_policy: "on-request", model: "gpt-5-codex", effort: "medium", summary: "auto" };
    this.#entry("turn_context", { cwd, ...settings });
    const images = image ? [{ type: "input_image", image_url: `data:image/png;base64,${image}` }] : [];
    this.#entry("response_item", { type: "message", role: "user", content: [{ type: "input_text", text }, ...images] });
    this.#entry("event_msg", { type: "user_message", message: text, images: [] });
  }

  /** @type {Transcript["assistant"]} */
  assistant(text) {
    this.#entry("event_msg", { type: "agent_message", message: text });
    this.#entry("response_item", { type: "message", role: "assistant", content: [{ type: "output_text", text }] });
  }

  /** @type {Transcript["thinking"]} */
  thinking(text) {
    const [summary, encrypted_content] = [[{ type: "summary_text", text }], this.random.bytes(700).toString("base64")];
    this.#entry("response_item", { type: "reasoning", summary, content: null, encrypted_content });
  }

  /** @type {Transcript["shell"]} */
  shell(command, output) {
    const call = { name: "shell_command", arguments: JSON.stringify({ command, workdir: this.cwd }) };
    const seconds = (this.random.fraction() * 4).toFixed(1);
    this.#call("function_call", call, `Exit code: 0\nWall time: ${seconds} seconds\nOutput:\n${output}`);
  }

  /** @type {Transcript["read"]} */
  read(path, content) {
    this.shell(`sed -n '1,400p' ${path}`, content);
  }

  /** @type {Transcript["edit"]} */
  edit(path, before, after) {
    const lines = `-${before.replaceAll("\n", "\n-")}\n+${after.replaceAll("\n", "\n+")}`;
    this.#patch(path, `*** Update File: ${path}\n@@\n${lines}`);
  }

  /** @type {Transcript["create"]} */
  create(path, content) {
    this.#patch(path, `*** Add File: ${path}\n+${content.replaceAll("\n", "\n+")}`);
  }

  /** @type {(path: string, body: string) => void} */
  #patch(path, body) {
    const call = { name: "apply_patch", status: "completed", input: `*** Begin Patch\n${body}\n*** End Patch` };
    this.#call("custom_tool_call", call, `Success. Updated the following files:\nM ${path}\n`);
  }

  /** @type {(type: string, call: object, output: string) => void} */
  #call(type, call, output) {
    const [call_id, used] = [this.random.token("call_"), 5000 + this.random.below(85_000)];
    this.#entry("response_item", { type, call_id, ...call });
    this.#entry("response_item", { type: `${type}_output`, call_id, output });
    this.#tokens += used;
    const info = { total_token_usage: usage(this.#tokens), last_token_usage: usage(used) };
    this.#entry("event_msg", { type: "token_count", info });
  }

  /** @type {(type: string, payload: object) => void} */
  #entry(type, payload) {
    this.write({ timestamp: this.tick(), type, payload });
  }
}

/** @param {number} input_tokens */
function usage(input_tokens) {
  const [cached_input_tokens, output_tokens] = [Math.floor(input_tokens * 0.9), Math.floor(input_tokens / 80)];
  return { input_tokens, cached_input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
}
