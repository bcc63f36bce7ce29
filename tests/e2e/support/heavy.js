// Conversations that are made to be slow to render, each named by its first prompt.
import { crc32, deflateSync } from "node:zlib";

/** A black PNG of one bit a pixel, followed by `padding` bytes that a decoder skips. */
export function png(width, height, padding = 0) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return Buffer.concat([number(body.length - 4), body, number(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", number(width), number(height), Buffer.from([1, 0, 0, 0, 0])),
    chunk("paDd", Buffer.alloc(padding)),
    chunk("IDAT", deflateSync(Buffer.alloc((Math.ceil(width / 8) + 1) * height))),
    chunk("IEND"),
  ]);
}

export const image = (bytes, type = "image/png") => ({
  type: "image",
  source: { type: "base64", media_type: type, data: Buffer.from(bytes).toString("base64") },
});

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const reply = (text) => (session) => session.reply(text);
const prompt = (content) => (session) => session.prompt(content);
const output = (text) => (session) => session.tool("Bash", { command: "make" }, text);
const call = (name, input) => (session) => session.tool(name, input, "Done.");
const BLURS = `<filter id="f">${'<feTurbulence baseFrequency="0.9" numOctaves="9"/><feGaussianBlur stdDeviation="90"/>'.repeat(80)}</filter>`;

export const HEAVY = {
  "Deep quotes": reply(`${">".repeat(50_000)} deep`),
  "Deep lists": reply(lines(300, (depth) => `${"  ".repeat(depth)}- item`)),
  "Shallow but dense": reply(`${"[*".repeat(240)}${" a".repeat(2500)}`),
  "Open emphasis": reply("[*a ".repeat(15_000)),
  "Open links": reply("[a](<b".repeat(10_000)),
  "A wide table": reply(`${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"|b".repeat(3000)}`),
  "A sparse table": reply(`${"|a".repeat(120)}\n${"|-".repeat(120)}\n${"|b\n".repeat(120)}`),
  "Many formulas": reply("$\\frac{a}{b}$ ".repeat(4000)),
  "Large formulas": reply(`$$\n\\begin{matrix}${"a&a&a&a\\\\".repeat(400)}\\end{matrix}\n$$\n\n`.repeat(16)),
  "A macro bomb": reply(`$$\n\\def\\a{${"x+".repeat(1400)}}${"\\a".repeat(490)}\n$$`),
  "Nested fractions": reply(`$$\n${"\\left(\\frac{1}{".repeat(150)}x${"}\\right)".repeat(150)}\n$$`),
  "Many code blocks": reply(lines(3500, (index) => `\`\`\`js\n${index}\n\`\`\``)),
  "One word of a reply": reply("x".repeat(3_000_000)),
  "One word of a prompt": prompt("y".repeat(3_000_000)),
  "One line of code": reply(`\`\`\`js\n${"f(1);".repeat(12_000)}\n\`\`\``),
  "One line of output": output("z".repeat(20_000_000)),
  "Stacked accents": reply(`e${"\u0301".repeat(200_000)}`),
  "Changing directions": reply("a\u05d0".repeat(100_000)),
  "Directions as references": reply("a&#1488;".repeat(8000)),
  "Directions between marks": reply("`a`\u05d0".repeat(6000)),
  "Directions between colours": output("\u001b[31ma\u05d0a\u05d0a\u05d0a\u05d0".repeat(3500)),
  "Many parts": prompt(Array(5000).fill({ type: "text", text: "part ".repeat(40) })),
  "Many colours": output("\u001b[31ma\u001b[32mb".repeat(500_000)),
  "Open escapes": output("\u001b[1;".repeat(500_000)),
  "A long diff": call("Write", { file_path: "/projects/shop/a.txt", content: lines(100_000, String) }),
  "A wide diff": call("Edit", { file_path: "/a.js", old_string: "a".repeat(5e5), new_string: "b\u05d0".repeat(1e5) }),
  "A long and wide diff": call("Write", { file_path: "/a.js", content: lines(2000, () => "\u05d0 a ".repeat(90)) }),
  "Many files": call("apply_patch", {
    patch: `*** Begin Patch\n${lines(20_000, (n) => `*** Delete File: ${n}`)}\n*** End Patch`,
  }),
  "A long command": call("Bash", { command: `echo ${"word ".repeat(1_000_000)}` }),
  "A large image": prompt([image(png(64, 64, 20_000_000))]),
  "A vast image": prompt([image(png(20_000, 20_000))]),
  "A costly drawing": prompt([
    image(
      `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="400">${BLURS}<rect width="800" height="400" filter="url(#f)"/></svg>`,
      "image/svg+xml",
    ),
  ]),
};
