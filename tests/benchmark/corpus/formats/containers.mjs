// Puts generated JSON lines into the containers that agents and exports use.
import { createWriteStream, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pipeline } from "node:stream/promises";
import { createZipArchive, ZipEntry, zstdCompressSync } from "node:zlib";

/** @typedef {typeof import("./transcript.mjs").Transcript.finish} Finish */

export const CHATGPT_EXPORT = "export.zip";

const OPENCODE_TABLES = `
  CREATE TABLE session (id text PRIMARY KEY, project_id text, directory text, title text, time_created, time_updated);
  CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created, time_updated, data text);
  CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_created, time_updated, data text);
  CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
  CREATE INDEX part_message_id_id_idx ON part (message_id, id);
  CREATE INDEX part_session_idx ON part (session_id);`;

/** @param {string} file */
const linesOf = (file) => readFileSync(file, "utf8").trimEnd().split("\n");

/** @param {string} line */
function frame(line) {
  const record = Buffer.from(line);
  const [header, packed] = [Buffer.alloc(12), zstdCompressSync(record, { pledgedSrcSize: record.length })];
  header.write("RX4F");
  header.writeUInt32BE(packed.length, 4);
  header.writeUInt32BE(record.length, 8);
  return Buffer.concat([header, packed]);
}

/** @type {Finish} */
export function intoFrames(home, sessions) {
  for (const { path } of sessions) writeFileSync(join(home, path), Buffer.concat(linesOf(join(home, path)).map(frame)));
}

/** @type {Finish} */
export function intoOpenCodeDatabase(home, sessions) {
  const folder = join(home, ".local/share/opencode");
  mkdirSync(folder, { recursive: true });
  using database = new DatabaseSync(join(folder, "opencode.db"));
  database.exec(`BEGIN; ${OPENCODE_TABLES}`);
  /** @param {object | string | number} value */
  const stored = (value) =>
    typeof value === "object" ? JSON.stringify(value) : typeof value === "number" ? BigInt(value) : value;
  for (const { path } of sessions) {
    for (const line of linesOf(join(home, path))) {
      const [table, ...row] = JSON.parse(line);
      database.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`).run(...row.map(stored));
    }
    rmSync(join(home, path));
  }
  database.exec("COMMIT");
}

/** @type {Finish} */
export async function intoChatGptExport(home, sessions) {
  async function* conversations() {
    for (const [index, { path }] of sessions.entries()) {
      yield Buffer.from((index === 0 ? "[" : ",") + linesOf(join(home, path))[0]);
      rmSync(join(home, path));
    }
    yield Buffer.from("]");
  }
  const archive = createZipArchive([ZipEntry.createStream("conversations.json", conversations())]);
  await pipeline(archive, createWriteStream(join(home, CHATGPT_EXPORT)));
}
