// An OpenAI-compatible server on loopback. A test answers each chat request itself, a piece at a time.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeEach, expect } from "vitest";

class Exchange {
  constructor(body, headers, response) {
    Object.assign(this, { model: body.model, authorization: headers.authorization, response });
    this.texts = body.messages.map((message) => message.content);
  }

  #send(delta, reason) {
    if (!this.response.headersSent) this.response.writeHead(200, { "content-type": "text/event-stream" });
    this.response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`);
  }

  say(content) {
    this.#send({ content });
  }

  end(content) {
    if (content) this.say(content);
    this.#send({}, "stop");
    this.response.end("data: [DONE]\n\n");
  }

  fail(status, message) {
    this.response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
  }
}

export async function useProvider() {
  const provider = {
    /** Every request of this test. */
    paths: [],
    waiting: [],
    /** The next chat request, once it has come. */
    async next() {
      await expect.poll(() => provider.waiting.length).toBeGreaterThan(0);
      return provider.waiting.shift();
    },
    /** Sets the library up with this server's two models. */
    configure(home, extra = "") {
      const table = `name = "mock"\nkind = "openai"\nbase_url = "${provider.url}"\nmodels = ["small", "large"]\n${extra}`;
      mkdirSync(join(home, "library"), { recursive: true });
      writeFileSync(join(home, "library/config.toml"), `default_model = "mock/small"\n[[providers]]\n${table}\n`);
    },
  };
  const server = createServer(async (request, response) => {
    provider.paths.push(request.url);
    if (request.method === "GET") response.end(JSON.stringify({ data: [{ id: "large" }, { id: "small" }] }));
    else provider.waiting.push(new Exchange(await json(request), request.headers, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  provider.url = `http://127.0.0.1:${server.address().port}/v1`;
  beforeEach(() => void Object.assign(provider, { paths: [], waiting: [] }));
  afterAll(() => server.close().closeAllConnections());
  return provider;
}
