import { expect, test } from "vitest";
import { en } from "./en";
import { zh } from "./zh";

function placeholders(translation) {
  const texts = Object.entries(translation).flatMap(([group, keys]) =>
    Object.entries(keys).map(([key, text]) => [`${group}.${key}`, (text.match(/\{\{.*?\}\}/g) ?? []).sort()]),
  );
  return Object.fromEntries(texts.filter(([key]) => !key.endsWith("_one")));
}

test("Chinese has the keys and placeholders of English", () => {
  expect(placeholders(zh)).toEqual(placeholders(en));
});
