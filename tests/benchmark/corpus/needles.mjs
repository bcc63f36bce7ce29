// Words that are planted once, each in another kind of place, so that a search has one right answer.

/** @typedef {(author: import("./author.mjs").Author, word: string) => unknown} Planting */

/** @type {(author: import("./author.mjs").Author, text: string) => string} */
const inProse = (author, text) => `${author.prose(1)} ${text} ${author.prose(1)}`;
/** @type {typeof inProse} */
const inCode = (author, text) => `${author.code(900)}\n# ${text}\n${author.code(900)}`;
/** @type {Planting} */
const inReply = (author, word) => author.transcript.assistant(inProse(author, word));
/** @type {Planting} */
const inChinese = (author, word) => author.prompt(`请检查这个模块里面关于${word}的处理逻辑是否正确。`);

/** @type {Record<string, Planting>} */
const PLANTINGS = {
  user_text: (author, word) => author.prompt(inProse(author, word)),
  assistant_text: inReply,
  thinking: (author, word) => author.transcript.thinking(inProse(author, word)),
  phrase: inReply,
  tool_input_command: (author, word) => author.transcript.shell(`make deploy TARGET=${word}`, "done"),
  tool_input_write: (author, word) => author.transcript.create("notes/plan.md", inCode(author, word)),
  tool_output_shell: (author, word) => author.transcript.shell("make check", inCode(author, word)),
  tool_output_read: (author, word) => author.transcript.read("notes/todo.md", inCode(author, word)),
  deep_in_1mb_output: (author, word) => {
    /** @type {(length: number) => string} */
    const log = (length) => {
      let text = "";
      while (text.length < length) text += `${author.shellRun(30_000)[1]}\n`;
      return text;
    };
    author.transcript.shell("cat build.log", `${log(900_000)}${word}\n${log(100_000)}`);
  },
  chinese_2char: inChinese,
  chinese_4char: inChinese,
  camel_case_part: (author, word) => inReply(author, `\`parse${word[0].toUpperCase()}${word.slice(1)}Config\``),
  snake_case_part: (author, word) => inReply(author, `\`load_${word}_config\``),
  file_path: (author, word) => author.transcript.read(word, inCode(author, "handler")),
};

/**
 * Ordinary words, one for each agent. Only the order of a phrase's words is rare.
 * @type {Record<string, Record<string, string>>}
 */
const FIXED_WORDS = {
  phrase: { claude: "window before memory table", codex: "table memory before window" },
  chinese_2char: { claude: "鹦鹉", codex: "琥珀" },
  chinese_4char: { claude: "刻舟求剑", codex: "画蛇添足" },
};

export const NEEDLE_KINDS = Object.keys(PLANTINGS);
export const GIANT_NEEDLE = "giant_last_message";

/**
 * Adds a last turn, and returns the query that finds it.
 * @param {import("./author.mjs").Author} author
 * @param {string} kind
 * @param {string} agent
 */
export function plant(author, kind, agent) {
  const rare = `zq${author.random.picks("bcdfghjklmnprstvw", 8).join("")}`;
  const word = FIXED_WORDS[kind]?.[agent] ?? (kind === "file_path" ? `src/${rare}/handler.rs` : rare);
  author.prompt(author.prose(1));
  if (kind === GIANT_NEEDLE) inReply(author, word);
  else {
    PLANTINGS[kind](author, word);
    author.transcript.assistant(author.prose(1));
  }
  return word;
}
