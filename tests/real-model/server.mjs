import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Failure, say } from "../../scripts/lib/process.mjs";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Waits for `look` to give something. The limit only has to outlast a slow model. */
export async function until(what, look) {
  const deadline = Date.now() + 300_000;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await pause(20);
  }
  throw new Failure(`Gave up waiting for ${what}.`);
}

/** Lends the base URL of a model server: `source` itself, or that of a `llama-server` on the GGUF file it names. */
export async function withServer(source, env, use) {
  if (/^https?:/.test(source)) {
    const isLocal = URL.canParse(source) && LOOPBACK.test(new URL(source).hostname);
    if (!isLocal) throw new Failure("The server must be on this computer.");
    return use(source);
  }
  const file = resolve(process.env.INIT_CWD ?? ".", source);
  if (!existsSync(file)) throw new Failure(`There is no file ${file}.`);
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `http://127.0.0.1:${probe.address().port}`;
  probe.close();

  say("Starting llama-server.");
  const options = ["--model", file, "--host", "127.0.0.1", "--port", new URL(address).port];
  // Without the penalty, a very small model can repeat itself until the request times out.
  const sampling = ["--temp", "0", "--repeat-penalty", "1.2"];
  const server = spawn("llama-server", [...options, ...sampling, "--threads", "1"], { env, stdio: "ignore" });
  try {
    await once(server, "spawn").catch(() => Promise.reject(new Failure("llama-server is not on the PATH.")));
    await until("llama-server", async () => {
      if (server.exitCode !== null) throw new Failure("llama-server could not load that file.");
      return (await fetch(`${address}/health`).catch(() => undefined))?.ok;
    });
    await use(`${address}/v1`);
  } finally {
    server.kill();
  }
}
