import { crc32, deflateSync } from "node:zlib";

/** @typedef {import("./text.mjs").TextFile} TextFile */

/** Decides what is said in a session. Its transcript decides how that is written down. */
export class Author {
  /** @type {TextFile[]} */
  #recent = [];
  prompts = 0;

  /**
   * @param {import("./formats/transcript.mjs").Transcript} transcript
   * @param {import("./random.mjs").Random} random
   * @param {import("./text.mjs").Text} text
   * @param {TextFile[]} files The project's.
   * @param {boolean} isChinese
   */
  constructor(transcript, random, text, files, isChinese) {
    this.transcript = transcript;
    this.random = random;
    this.text = text;
    this.files = files;
    this.isChinese = isChinese;
  }

  /** @param {number} budget The bytes that the whole transcript should reach. */
  turn(budget) {
    const { random, transcript } = this;
    const hasImage = budget - transcript.bytes > 300_000 && random.chance(0.025);
    this.prompt(this.prose(random.heavy(0.8, 12)), hasImage ? this.#image() : undefined);
    for (let steps = random.heavy(5, 60); steps > 0 && transcript.bytes < budget; steps--) {
      if (random.chance(0.3)) transcript.thinking(this.prose(random.heavy(1.5, 15)));
      if (random.chance(0.4)) transcript.assistant(this.prose(1));
      if (transcript.hasTools) this.#useTool(Math.max(1, budget - transcript.bytes));
    }
    const code = random.chance(0.3) ? `\n\n\`\`\`\n${this.code(random.heavy(400, 4000))}\n\`\`\`` : "";
    transcript.assistant(this.prose(random.heavy(2.5, 20)) + code);
  }

  /** @type {(text: string, image?: string) => void} */
  prompt(text, image) {
    this.prompts++;
    this.transcript.user(text, image);
  }

  /** @param {number} paragraphs */
  prose(paragraphs) {
    const { random, text } = this;
    const chinese = () => `${random.picks(text.clauses, 3 + random.below(8)).join("，")}。`;
    return Array.from({ length: paragraphs }, this.isChinese ? chinese : () => random.pick(text.paragraphs)).join(
      "\n\n",
    );
  }

  /** @param {number} length */
  code(length, { text } = this.#file()) {
    const start = text.lastIndexOf("\n", this.random.below(Math.max(1, text.length - length))) + 1;
    return withoutCutCharacter(text.slice(start, start + length));
  }

  /**
   * @param {number} length
   * @returns {[command: string, output: string]}
   */
  shellRun(length) {
    const { random } = this;
    const [file, pick] = [this.#file(), random.fraction()];
    /** @type {(next: () => string) => string} */
    const lines = (next) => {
      let output = next();
      while (output.length < length) output += `\n${next()}`;
      return output;
    };
    if (pick < 0.45) return [`cat ${file.path}`, this.code(length, file)];
    if (pick < 0.7) {
      const matches = () => {
        const [other, first] = [random.pick(this.files), random.below(900)];
        const found = this.code(500, other).split("\n");
        return found.map((line, index) => `${other.path}:${first + index}:${line}`).join("\n");
      };
      return [`rg -n '${random.pick(file.text.slice(0, 3000).match(/\w{4,}/g) ?? ["main"])}' .`, lines(matches)];
    }
    if (pick < 0.88) {
      const names = file.text.slice(0, 20_000).match(/[a-z_]{6,}/g) ?? ["main"];
      const outcome = () => `${random.chance(0.03) ? "FAILED" : "ok"} (${(random.fraction() * 3).toFixed(3)}s)`;
      return ["make test 2>&1", lines(() => `test ${file.path}::${random.pick(names)} ... ${outcome()}`)];
    }
    const commit = () => `${random.bytes(20).toString("hex")} ${random.pick(this.text.paragraphs).slice(0, 70)}`;
    return ["git log --format='%H %s'", lines(commit)];
  }

  /** @param {number} room */
  #useTool(room) {
    const { random, transcript } = this;
    const [pick, file] = [random.fraction(), this.#file()];
    /** @type {(median: number, cap: number) => string} */
    const piece = (median, cap) => this.code(random.heavy(median, Math.min(room, cap)), file);
    if (pick < 0.38) transcript.read(file.path, piece(6500, 80_000));
    else if (pick < 0.85) transcript.shell(...this.shellRun(random.heavy(2600, Math.min(room, 30_000))));
    else if (pick < 0.96) {
      const original = withoutCutCharacter(file.text.slice(0, Math.min(room, 30_000)));
      transcript.edit(file.path, piece(250, 4000), piece(400, 6000), original);
    } else transcript.create(file.path, piece(2500, 30_000));
  }

  /** Agents come back to the same files. */
  #file() {
    if (this.#recent.length && this.random.chance(0.35)) return this.random.pick(this.#recent);
    const file = this.random.pick(this.files);
    this.#recent = [...this.#recent.slice(-7), file];
    return file;
  }

  /** A PNG of noise, in base64. */
  #image() {
    const side = Math.max(8, Math.floor(Math.sqrt(this.random.heavy(70_000, 900_000) / 3)));
    const rows = Array.from({ length: side }, () => this.random.bytes(1 + side * 3).fill(0, 0, 1));
    /** @type {(value: number) => Buffer} */
    const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
    /** @type {(tag: string, ...data: Buffer[]) => Buffer[]} */
    const chunk = (tag, ...data) => {
      const body = Buffer.concat([Buffer.from(tag), ...data]);
      return [word(body.length - tag.length), body, word(crc32(body))];
    };
    return Buffer.concat([
      Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
      ...chunk("IHDR", word(side), word(side), Buffer.from([8, 2, 0, 0, 0])),
      ...chunk("IDAT", deflateSync(Buffer.concat(rows), { level: 0 })),
      ...chunk("IEND"),
    ]).toString("base64");
  }
}

/** @param {string} text */
function withoutCutCharacter(text) {
  return /[\ud800-\udbff]/.test(text.at(-1) ?? "") ? text.slice(0, -1) : text;
}
