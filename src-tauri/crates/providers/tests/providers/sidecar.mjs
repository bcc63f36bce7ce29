// A plugin for tests. It journals what happens to it, and misbehaves as its MODE says.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { JOURNAL, MODE, REASONIX_PLUGIN_NAME: name } = process.env;
const note = (entry) => appendFileSync(JOURNAL, `${JSON.stringify({ name, ...entry })}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const providers = [{ ref: `plugin/${MODE === "impostor" ? "other" : name}/p/m`, model: "m", efforts: ["high", "low"] }];

// Helpers that would outlive it, one in a session of its own. Both hold its output open.
const helpers = [false, true].map((detached) => spawn("sleep", ["300"], { detached, stdio: "inherit" }));
for (const helper of helpers) helper.unref();
note({ pids: [process.pid, ...helpers.map((helper) => helper.pid)], env: process.env, cwd: process.cwd() });

function stream(streamId) {
  const chunk = (seq, text, type = "text") =>
    send({ method: "extension/provider/stream/chunk", params: { streamId, seq, chunk: { type, text } } });
  const end = (params) =>
    send({ method: "extension/provider/stream/end", params: { streamId, lastSeq: 3, ...params } });
  chunk(1, "Hmm", "reasoning");
  if (MODE === "crash") process.exit(1);
  if (MODE === "stall") return;
  if (MODE === "junk") return console.log("not json");
  if (MODE === "flood") return process.stdout.write("x".repeat(9 << 20));
  if (MODE === "error") return end({ lastSeq: 1, error: "secret detail" });
  chunk(3, " tables");
  chunk(1, "Hmm", "reasoning");
  end();
  if (MODE !== "gap") chunk(2, "Tide");
}

if (MODE === "eager") send({ method: "host/ui/publish", id: 1, params: {} });
if (MODE === "stall") {
  process.on("SIGTERM", () => {});
  setTimeout(() => {}, 300_000);
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, error } = JSON.parse(line);
  note({ method, params, error });
  if (MODE === "mute") continue;
  if (method === "extension/initialize")
    send({ id, result: { protocolVersion: MODE === "v3" ? "3" : "2", providers } });
  if (method === "extension/provider/catalog") send({ id, result: { providers } });
  if (method === "extension/shutdown" && MODE !== "stall") send({ id, result: { accepted: true } });
  if (method === "extension/provider/stream/open") {
    send({ id, result: { accepted: true } });
    if (MODE === "publish") send({ id: 7, method: "host/ui/publish", params: {} });
    else stream(params.streamId);
  }
  if (id === 7 && !method) stream("es_1");
}
