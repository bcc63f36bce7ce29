// A complete model plugin. It answers with the first five words of the last message, which makes a passable title.
// Replace `answer` with a call to a real model. docs/plugins.md describes the protocol.
import { createInterface } from "node:readline";

/**
 * @typedef {{ role: "system" | "user" | "assistant", content: string }} Message
 * @typedef {{ streamId: string, seqBase: number, request: { messages: Message[] } }} Stream
 */

const { REASONIX_PLUGIN_NAME: name, REASONIX_PLUGIN_VERSION: version } = process.env;
const providers = [{ ref: `plugin/${name}/offline/five`, model: "five" }];

/** @type {Set<string>} */
const openStreams = new Set();

/** @param {Message[]} messages */
async function* answer(messages) {
  const firstLine = messages.at(-1)?.content.trim().split("\n")[0] ?? "";
  yield* firstLine.match(/\s*\S+/g)?.slice(0, 5) ?? [];
}

/** @param {Stream} stream */
async function serve({ streamId, seqBase, request }) {
  let lastSeq = seqBase - 1;
  const sendChunk = (/** @type {object} */ chunk) =>
    send({ method: "extension/provider/stream/chunk", params: { streamId, seq: ++lastSeq, chunk } });

  openStreams.add(streamId);
  for await (const text of answer(request.messages)) {
    if (!openStreams.has(streamId)) break;
    sendChunk({ type: "text", text });
  }
  const interrupted = !openStreams.delete(streamId);
  if (!interrupted) sendChunk({ type: "done" });
  send({ method: "extension/provider/stream/end", params: { streamId, lastSeq, interrupted } });
}

/** @param {object} message */
function send(message) {
  console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

// The host closes our input after `extension/shutdown`, which ends this loop and the process.
for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{ id?: number, method: string, params: Stream }} */
  const { id, method, params } = JSON.parse(line);
  switch (method) {
    case "extension/initialize":
      send({ id, result: { protocolVersion: "2", name, version, stateSchemaVersion: 0, providers } });
      break;
    case "extension/provider/catalog":
      send({ id, result: { providers } });
      break;
    case "extension/provider/stream/open":
      send({ id, result: { accepted: true } });
      void serve(params);
      break;
    case "extension/provider/stream/cancel":
      send({ id, result: { cancelled: openStreams.delete(params.streamId) } });
      break;
    case "extension/shutdown":
      send({ id, result: { accepted: true } });
      break;
    default:
      if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
  }
}
