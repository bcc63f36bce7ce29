import { intoChatGptExport } from "./containers.mjs";
import { Transcript } from "./transcript.mjs";

/** One conversation of a data export, which `finish` joins with the others. */
export class ChatGpt extends Transcript {
  path = `${this.id}.json`;
  hasTools = false;
  #created = this.now / 1000;
  /** @type {{ id: string, message: object | null, parent: string | null, children: string[] }} */
  #last = { id: this.random.uuid(), message: null, parent: null, children: [] };
  #nodes = [this.#last];

  static finish = intoChatGptExport;

  /** @type {Transcript["user"]} */
  user(text) {
    this.#node("user", { content_type: "text", parts: [text] }, {});
  }

  /** @type {Transcript["thinking"]} */
  thinking(content) {
    this.#node("assistant", { content_type: "thoughts", thoughts: [{ summary: "Planning", content }] }, {});
  }

  /** @type {Transcript["assistant"]} */
  assistant(text) {
    const metadata = { finish_details: { type: "stop", stop_tokens: [200002] }, citations: [], content_references: [] };
    this.#node("assistant", { content_type: "text", parts: [text] }, { ...metadata, model_slug: "gpt-4o" });
  }

  close() {
    const { id } = this;
    const mapping = Object.fromEntries(this.#nodes.map((node) => [node.id, node]));
    const times = { create_time: this.#created, update_time: this.now / 1000 };
    this.bytes = 0;
    this.write({ title: `Chat ${id}`, ...times, mapping, current_node: this.#last.id, conversation_id: id, id });
    super.close();
  }

  /** @type {(role: string, content: object, metadata: object) => void} */
  #node(role, content, metadata) {
    const id = this.random.uuid();
    const message = {
      id,
      author: { role, name: null, metadata: {} },
      create_time: Date.parse(this.tick()) / 1000,
      update_time: null,
      content,
      status: "finished_successfully",
      end_turn: null,
      weight: 1,
      metadata: { ...metadata, request_id: this.random.token(""), timestamp_: "absolute" },
      recipient: "all",
      channel: null,
    };
    this.#last.children.push(id);
    this.#last = { id, message, parent: this.#last.id, children: [] };
    this.#nodes.push(this.#last);
    // Until `close` writes the whole tree.
    this.bytes += Buffer.byteLength(JSON.stringify(this.#last));
  }
}
