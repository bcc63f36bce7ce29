import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import messages from "./messages.zh.json";

const SOURCES = ["src", "crates/core/src", "crates/providers/src", "crates/sources/src"];
/** Sentences in these are for models, agents or the command line, and never an error in the window. */
const OTHER_TEXT =
  /ops\/check|\/export\/|ops\/export|plugin\/connection|user_text|system_prompt|gemini_cli\/(pieces|results|write)|providers\/src\/(title|providers)\.rs/;

/** Every literal that is a whole sentence. SQL starts with two capitals, or has no full stop. */
function sentencesOfCore() {
  return SOURCES.map((folder) => join(import.meta.dirname, "../../../src-tauri", folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".rs") && !OTHER_TEXT.test(path.replaceAll("\\", "/")))
    .flatMap((path) => {
      const [code] = readFileSync(path, "utf8")
        .replace(/^\s*\/\/.*$/gm, "")
        .split("#[cfg(test)]");
      return [...code.matchAll(/"[A-Z](?:[^"\\\n{]|\\")*\."/g)].map(([literal]) => JSON.parse(literal));
    });
}

test("Chinese has every message of the core, and no other", () => {
  expect(Object.keys(messages).sort()).toEqual([...new Set(sentencesOfCore())].sort());
});
