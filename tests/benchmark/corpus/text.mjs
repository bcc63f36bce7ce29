// The real prose and source code that conversations are cut from.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { capture, Failure } from "../../../scripts/lib/process.mjs";

/** @typedef {{ path: string, text: string }} TextFile */
/** @typedef {ReturnType<typeof loadText>} Text */

const SYSTEM_FOLDERS = ["/usr/share/doc", "/usr/include", "/usr/share/perl", "/usr/share/perl5", "/usr/share/vim"];
const CHINESE_FOLDERS = ["/usr/share/locale/zh_CN", "/usr/share/man/zh_CN"];
const CODE = [".py", ".rs", ".go", ".ts", ".tsx", ".js", ".c", ".h", ".hpp", ".pm", ".vim", ".svelte", ".sh"];
const PROSE = [".md", ".rst", ".txt", ".pod", ""];
const SKIPPED_FOLDERS = ["site-packages", "__pycache__", "node_modules", "target"];
const MAX_PER_EXTENSION = 60_000_000;
const MAX_PER_FILE = 400_000;
const CLAUSE = /[\u4e00-\u9fff][\u4e00-\u9fff，、]{5,}/g;
const PARAGRAPH = /^[A-Z][A-Za-z0-9 ,.'`()/:;?_"-]{80,1200}[.?]$/;
/** For a machine with no Chinese text at all. */
const SPARE_CLAUSES = [
  "请帮我检查这个配置文件为什么无法加载",
  "测试全部通过以后再提交修改",
  "日志显示请求在三十秒之后超时",
];

/**
 * @param {string[]} folders None means Python's standard library and the system's documentation and headers.
 * @param {import("./random.mjs").Random} random
 */
export function loadText(folders, random) {
  /** @type {Map<string, TextFile[]>} */
  const languages = new Map();
  const [paragraphs, clauses, seen, used] = [new Set(), new Set(), new Set(), new Map()];
  for (const { path, name } of random.shuffled(filesUnder(folders.length ? folders : defaultFolders()))) {
    const extension = extname(name);
    const isCode = CODE.includes(extension);
    if (!(isCode || PROSE.includes(extension)) || name.endsWith("copyright")) continue;
    if (used.get(extension) > MAX_PER_EXTENSION) continue;
    const text = read(path).replace(/(?<=\n)[^\n]*$/, "");
    const hash = createHash("sha1").update(text).digest("hex");
    if (text.length < 800 || text.includes("\0") || text.includes("\ufffd") || seen.has(hash)) continue;
    seen.add(hash);
    used.set(extension, (used.get(extension) ?? 0) + text.length);
    const language = isCode ? extension : "prose";
    if (!languages.has(language)) languages.set(language, []);
    languages.get(language)?.push({ path: name, text });
    if (!isCode || extension === ".py" || extension === ".pm") {
      for (const paragraph of paragraphsOf(text)) paragraphs.add(paragraph);
    }
    for (const clause of text.match(CLAUSE) ?? []) clauses.add(clause);
  }
  for (const { path } of filesUnder(CHINESE_FOLDERS)) {
    for (const clause of read(path).match(CLAUSE) ?? []) clauses.add(clause);
  }
  if (paragraphs.size === 0) throw new Failure("The text folders hold no English prose. Name others with --text.");
  const digest = createHash("sha256").update([...seen, ...clauses].join());
  return {
    languages: [...languages.values()],
    /** @type {string[]} */
    paragraphs: [...paragraphs],
    /** @type {string[]} */
    clauses: clauses.size ? [...clauses] : SPARE_CLAUSES,
    digest: digest.digest("hex").slice(0, 16),
  };
}

function defaultFolders() {
  const python = capture("python3", ["-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]);
  return [...(python ? [python.trim()] : []), ...SYSTEM_FOLDERS];
}

/** @param {string} text */
function paragraphsOf(text) {
  const blocks = text.slice(0, 120_000).split("\n\n");
  const candidates = blocks.filter((block) => /^\s*[A-Z]/.test(block));
  return candidates.map((block) => block.trim().replace(/\s+/g, " ")).filter((block) => PARAGRAPH.test(block));
}

/** @param {string[]} roots */
function filesUnder(roots) {
  /** @type {(folder: string) => string[]} */
  const walk = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (entry.name.startsWith(".") || SKIPPED_FOLDERS.includes(entry.name)) return [];
      const path = join(folder, entry.name);
      return entry.isDirectory() ? walk(path) : entry.isFile() ? [path] : [];
    });
  return roots.filter(existsSync).flatMap((root) =>
    walk(root)
      .sort()
      .map((path) => ({ path, name: relative(root, path).replace(/\.gz$/, "") })),
  );
}

/** @param {string} path */
function read(path) {
  try {
    const bytes = readFileSync(path);
    return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("utf8", 0, MAX_PER_FILE);
  } catch {
    return "";
  }
}
