// `npm run test:real-model`: titles and chats with a real model on loopback, and prints what it produced.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { writeDemoHome } from "../../scripts/demo/index.mjs";
import { testEnvironment, withScratchHome } from "../../scripts/lib/environment.mjs";
import { Failure, main, ROOT, run, say } from "../../scripts/lib/process.mjs";
import { until, withServer } from "./server.mjs";

const TITLES = 5;

async function withRpc(env, use) {
  const program = join(process.env.E2E_BINARIES ?? join(ROOT, "target/debug"), "threadkeep");
  const child = spawn(program, ["rpc"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const exited = once(child, "exit");
  async function call(method, params = {}) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { id, result, error } = JSON.parse(line.value);
      if (error) throw new Failure(`${method}: ${error.message}`);
      if (id === method) return result;
    }
    throw new Failure(`threadkeep rpc ended during ${method}.`);
  }
  try {
    await use(call);
  } finally {
    child.stdin.end();
    await exited;
  }
}

async function setUp(call, url, named) {
  const provider = { name: "local", kind: "openai", base_url: url };
  const model = named ?? (await call("fetch_models", { provider })).models[0];
  if (!model) throw new Failure("The server lists no model. Name one after the URL.");
  await call("test_connection", { provider, model });
  await call("save_provider", { provider: { ...provider, models: [model] } });
  say(`Using ${model}.`);
}

async function title(call) {
  await call("sync");
  const { sessions } = await call("list_sessions", { limit: TITLES });
  assert.equal(sessions.length, TITLES);
  for (const { target, agent, preview } of sessions) {
    console.log(`[${agent}] ${preview.slice(0, 70)}`);
    // One title that fails makes the check fail, but should not hide how the rest goes.
    const failure = await call("generate_title", { target }).then(
      () => null,
      (error) => error,
    );
    if (failure) {
      console.log(`  FAILED: ${failure.message}`);
      process.exitCode = 1;
      continue;
    }
    const { title, titleOrigin } = await call("get_session", { target });
    console.log(`  title: ${title}`);
    assert.equal(titleOrigin, "requested");
    assert.match(title, /^.{1,41}$/u);
  }
}

async function chat(call) {
  const { target } = await call("new_chat");
  const state = () => call("chat_state", { target });
  async function turn(text, whileReplying) {
    const { reply } = await call("send_message", { target, text });
    await whileReplying?.();
    await until("the reply", async () => (await state()).status === "ready");
    assert.equal((await state()).error, null);
    const { messages } = await call("history_page", { target });
    const answer = messages.find(({ id }) => id === reply.messageId)?.parts.at(-1).text;
    const { status } = (await call("list_turns", { target })).turns.at(-1);
    console.log(`> ${text}\n  ${status}: ${answer}`);
    assert.ok(answer, "The reply is in the history.");
    return status;
  }
  assert.equal(await turn("What is the capital of France? Answer in one sentence."), "completed");
  assert.equal(await turn("Which river flows through that city? Answer in one sentence."), "completed");
  const stop = async () => {
    await until("some of the reply", () => state().then(({ reply }) => !reply || reply.deltas >= 12));
    await call("stop_reply", { target });
  };
  assert.equal(await turn("Write a long story about a lighthouse keeper.", stop), "interrupted");
}

await main(async () => {
  const [source, model] = process.argv.slice(2);
  if (!source) throw new Failure("Usage: npm run test:real-model -- <loopback base URL> [model] | <file.gguf>");
  if (!process.env.E2E_BINARIES) await run("cargo", ["build", "-p", "threadkeep"]);
  await withScratchHome("real-model", async (home) => {
    const env = { ...testEnvironment(home), THREADKEEP_HOME: join(home, "library") };
    writeDemoHome(home);
    await withServer(source, env, (url) =>
      withRpc(env, async (call) => {
        await setUp(call, url, model);
        await title(call);
        await chat(call);
      }),
    );
  });
});
