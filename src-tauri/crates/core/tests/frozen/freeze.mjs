// Freezes a library and a bundle as a released `threadkeep` writes them, with that release's answers about them.
// Usage: node freeze.mjs RELEASED_BINARY FOLDER. A folder that is committed is never made again.
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  copyFileSync,
  createWriteStream,
  mkdirSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { dirname, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { zipFiles } from "node:zlib";

const [binary, out] = process.argv.slice(2).map((path) => resolve(path));
const HOME = "/tmp/frozen-home";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const env = { HOME, THREADKEEP_HOME: `${HOME}/library` };

function append(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, text);
}

function claude(number, project, subagent) {
  const id = `0000000${number}-0000-4000-8000-000000000000`;
  const path = `${HOME}/.claude/projects/-work-${project}/${id}${subagent ? `/subagents/agent-${subagent}` : ""}.jsonl`;
  let count = subagent ? 100 : 0;
  const session = { path, target: { sessionPath: path }, leaf: null };
  session.add = (type, content) => {
    const uuid = `0000000${number}-0000-4000-8000-${String(++count).padStart(12, "0")}`;
    const stop_reason = content[0].type === "tool_use" ? "tool_use" : "end_turn";
    const usage = { input_tokens: 10, output_tokens: 3 };
    const reply = type === "assistant" && { id: `msg_${uuid}`, model: "test-model", stop_reason, usage };
    const timestamp = new Date((1_700_000_000 + number * 100_000 + count) * 1000).toISOString();
    const links = { parentUuid: session.leaf, sessionId: id, isSidechain: Boolean(subagent), agentId: subagent };
    const message = { role: type, content, ...reply };
    append(path, `${JSON.stringify({ type, uuid, ...links, cwd: `/work/${project}`, timestamp, message })}\n`);
    session.leaf = uuid;
    return uuid;
  };
  session.turn = (prompt) => {
    session.add("user", prompt);
    session.add("assistant", [{ type: "text", text: `About ${prompt}` }]);
    return session;
  };
  session.tool = (id, name, input, content) => {
    session.add("assistant", [{ type: "tool_use", id, name, input }]);
    session.add("user", [{ type: "tool_result", tool_use_id: id, content }]);
  };
  return session;
}

rmSync(HOME, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
const model = createServer((_, response) => {
  const choices = [
    { index: 0, delta: { content: "A reply that only the library has: quokka" }, finish_reason: "stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
});
await once(model.listen(0, "127.0.0.1"), "listening");
append(
  `${HOME}/library/config.toml`,
  `# A comment of the user's.\ndefault_model = "local/small"\ndeliver_titles = false\n\n[[providers]]\nname = "local"\n` +
    `kind = "openai"\nbase_url = "http://127.0.0.1:${model.address().port}/v1"\nmodels = ["small"]\n`,
);

const rich = claude(1, "shop").turn("Why does parseCartTotal round down? 购物车结算");
const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } };
rich.add("user", [{ type: "text", text: "Look at this screenshot" }, image]);
rich.tool("big", "Bash", { command: "cat build.log" }, `${"compiling the cart\n".repeat(30_000)}pangolin`);
rich.tool("task", "Agent", { description: "Look into it" }, "It has reported.");
const helper = claude(1, "shop", "task").turn("Find the walrus");
append(helper.path.replace(/jsonl$/, "meta.json"), JSON.stringify({ toolUseId: "task" }));
rich.add("assistant", [{ type: "text", text: "It truncates." }]);
const branchPoint = rich.leaf;
rich.turn("A rewound question about the axolotl");
const [adopted, archived, trashed, purged, vanished] = [
  "adopted heron",
  "archived ibis",
  "trashed jackal",
  "zqpurged",
  "vanished lemur",
].map((prompt, index) => claude(index + 2, "blog").turn(prompt));
const sidecar = `${HOME}/.reasonix/projects/-work-api/sessions/old.jsonl`;
append(sidecar, '{"role":"user","content":"A legacy marmot"}\n{"role":"assistant","content":"Noted"}\n');
append(
  `${sidecar}.meta`,
  '{"id":"old","workspace_root":"/work/api","custom_title":"From the sidecar","updated_at":"2024-05-01T10:00:00Z"}',
);

const child = spawn(binary, ["rpc"], { env, stdio: ["pipe", "pipe", "inherit"] });
const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
async function call(method, params = {}) {
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
  for (;;) {
    const line = JSON.parse((await lines.next()).value);
    if (line.error) throw new Error(`${method}: ${line.error.message}`);
    if (line.id) return line.result;
  }
}

await call("sync");
rich.leaf = branchPoint;
rich.turn("The question that replaced it");
await call("sync");
const { turns } = await call("list_turns", { target: rich.target });
await call("set_title", { target: rich.target, title: "Cart rounding" });
const fork = {
  ref: (await call("fork_session", { target: rich.target, turnId: turns[0].turnId, operationId: "fork" })).ref,
};
const copy = { ref: (await call("copy_session", { target: rich.target, operationId: "copy" })).ref };
await call("set_title", { target: fork, title: "The fork" });
await call("set_title", { target: copy, title: "The copy" });
const { workspaceId } = await call("create_workspace", { name: "Mine" });
await call("move_session", { target: fork, workspaceId });
await call("move_session", { target: adopted.target, workspaceId, before: fork });
await call("reorder_workspace", { workspaceId });
await call("pin_session", { target: vanished.target, pinned: true });
await call("delete_session", { target: trashed.target });
await call("delete_session", { target: purged.target });
await call("purge_session", { target: purged.target });
append(`${HOME}/list.json`, '[{"role":"user","content":"An imported narwhal"},{"role":"assistant","content":"Yes"}]');
await call("import", { path: `${HOME}/list.json` });
const { target: chat } = await call("new_chat");
await call("send_message", { target: chat, text: "A chat in the app" });
while ((await call("chat_state", { target: chat })).status === "replying");
await call("save_draft", { target: chat, text: "An unsent draft" });
await call("close_chat", { target: chat });
await call("archive_session", { target: archived.target });
await call("sync");
copyFileSync(vanished.path, `${out}/vanished.jsonl`);
rmSync(vanished.path);
await call("sync");

const answers = [];
async function record(method, params) {
  const result = await call(method, params);
  answers.push({ method, params, result });
  return result;
}
/** Each message, with long parts as a hash of their whole text. */
async function transcript(target) {
  const { messages } = await call("history_page", { target, includeContext: true });
  for (const part of messages.flatMap((message) => message.parts)) {
    if (part.subagent) part.subagent = await transcript(part.subagent.target);
    if (!part.content) continue;
    const hash = createHash("sha256");
    for (let offset = 0; offset !== null;) {
      const piece = await call("read_content", { target, capability: part.content, offset });
      hash.update(piece.text);
      offset = piece.nextOffset;
    }
    part.text = hash.digest("hex");
    delete part.content;
  }
  return messages;
}
const workspaces = [];
for (const { workspaceId, name, root } of (await call("list_workspaces", { lifecycle: "all" })).workspaces) {
  const { sessions } = await call("list_sessions", { workspaceId, lifecycle: "all", order: "arranged" });
  for (const session of sessions) session.messages = await transcript(session.target);
  workspaces.push({ name, root, sessions });
}
await record("undo_state", {});
await record("get_preferences", {});
await record("chat_state", { target: chat });
writeFileSync(`${out}/answers.json`, `${JSON.stringify({ workspaces, answers }, null, 1)}\n`);
await call("export_bundle", { path: `${out}/bundle.zip`, overwrite: true });
child.stdin.end();
await once(child, "exit");
model.close();
execFileSync(binary, ["check"], { env, stdio: "inherit" });
const kept = readdirSync(HOME, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => relative(HOME, join(entry.parentPath, entry.name)))
  .filter((name) => !/^(list\.json$|library\/(logs|locks)\/)/.test(name));
await pipeline(zipFiles(kept.map((name) => [join(HOME, name), name])), createWriteStream(`${out}/home.zip`));
rmSync(HOME, { recursive: true });
