// A loopback stand-in for the four model APIs that the agents speak. It accepts any request and always says the same.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const REPLY = "Mock reply.";

function anthropic() {
  const usage = { input_tokens: 10, output_tokens: 2 };
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model: "mock", usage };
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: REPLY } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn", stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
}

function responses() {
  const id = crypto.randomUUID();
  const item = { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: REPLY }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id, usage: { input_tokens: 10, output_tokens: 2, total_tokens: 12 } } },
  ];
}

function chat() {
  return [
    { choices: [{ index: 0, delta: { role: "assistant", content: REPLY } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 10, completion_tokens: 2 } },
    "[DONE]",
  ];
}

function gemini() {
  const candidates = [{ index: 0, content: { role: "model", parts: [{ text: REPLY }] }, finishReason: "STOP" }];
  return [{ candidates, usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 2, totalTokenCount: 12 } }];
}

const STREAMS = {
  "/messages": anthropic,
  "/responses": responses,
  "/completions": chat,
  ":streamGenerateContent": gemini,
};

function serverSent(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}

export async function startModel() {
  /** A test can keep an agent waiting by setting `gate` to a promise. */
  const model = { requests: [], gate: undefined };
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    const body = await text(request).catch(() => "");
    const [, events] = Object.entries(STREAMS).find(([ending]) => path.endsWith(ending)) ?? [];
    if (events && body) {
      model.requests.push(JSON.parse(body));
      await model.gate;
      response.writeHead(200, { "content-type": "text/event-stream" }).end(events().map(serverSent).join(""));
    } else {
      const answer = path.endsWith(":generateContent") ? gemini()[0] : { input_tokens: 10, totalTokens: 10 };
      response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}`, stop });
}

/** A request's messages as JSON text, or nothing for a side request, such as for a title, which offers no tools. */
export function historyOf(request) {
  const messages = request.messages ?? request.input ?? request.contents;
  const offersTools = request.tools?.length > 0 || messages.some((message) => message.tools);
  return offersTools && !request.text?.format ? JSON.stringify(messages) : "";
}
