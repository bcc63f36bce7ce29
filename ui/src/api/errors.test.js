import { beforeEach, expect, test } from "vitest";
import { followLanguage } from "../i18n";
import { en } from "../i18n/en";
import { zh } from "../i18n/zh";
import { usePreferences } from "../state/preferences";
import { errorMessage } from "./errors";

const SECRET = '/home/me/.secret sk-12345 {"error":"provider body"}';
const tooLong = { sessionCode: "invalid_input", retryable: false, message: "That title is too long." };

followLanguage();
beforeEach(() => usePreferences.setState({ language: "en" }));

test.each([
  [SECRET],
  [new Error(SECRET)],
  [{ message: SECRET }],
  [{ sessionCode: "constructor", message: SECRET }],
  [{ sessionCode: "operation_failed", message: SECRET }],
  [null],
])("an unclassified failure gets the generic message: %s", (error) => {
  expect(errorMessage(error)).toBe(en.error.operation_failed);
});

test("Chinese shows the core's sentence translated, or else the code's", () => {
  expect(errorMessage(tooLong)).toBe(tooLong.message);
  usePreferences.setState({ language: "zh" });
  expect(errorMessage(tooLong)).toBe(zh.error.invalid_input);
  expect(errorMessage({ ...tooLong, message: "A title has at most 500 characters." })).toBe("标题最多 500 个字符。");
});
