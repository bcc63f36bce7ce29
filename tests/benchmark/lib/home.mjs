// Scratch home folders that hold a corpus.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{ path: string, env: NodeJS.ProcessEnv }} Home */

/** @param {{ scratch: string }} bench */
export function emptyHome({ scratch }) {
  const path = fs.mkdtempSync(join(scratch, "home-"));
  return { path, env: { HOME: path, PATH: "/usr/bin:/bin", TMPDIR: scratch } };
}

/**
 * The files are hard links, which cost no time or space and give every tool the same cached pages.
 * @param {{ scratch: string }} bench
 * @param {import("../corpus/index.mjs").Corpus} corpus
 * @param {import("../corpus/index.mjs").Session[]} writable The only ones to rename or append to, as these are copies.
 * @returns {Home}
 */
export function makeHome(bench, corpus, writable = [corpus.truth.giant]) {
  const home = emptyHome(bench);
  const copied = new Set(writable.map(({ path }) => join(corpus.home, path)));
  for (const entry of fs.readdirSync(corpus.home, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || entry.parentPath === corpus.home) continue;
    const from = join(entry.parentPath, entry.name);
    const to = home.path + from.slice(corpus.home.length);
    fs.mkdirSync(dirname(to), { recursive: true });
    if (copied.has(from)) fs.cpSync(from, to, { preserveTimestamps: true });
    else fs.linkSync(from, to);
    warm(to);
  }
  flushWrites(home.path);
  return home;
}

const sink = Buffer.alloc(1 << 20);

/** @param {string} path */
export function warm(path) {
  const file = fs.openSync(path, "r");
  while (fs.readSync(file, sink) > 0);
  fs.closeSync(file);
}

/**
 * What the benchmark wrote would otherwise slow the next `fsync` that it measures.
 * @param {string} path
 */
export function flushWrites(path) {
  execFileSync("sync", ["--file-system", path]);
}
