import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { followLanguage } from "../i18n";
import { Markdown } from "./Markdown";
import { findMatches } from "./matches";

followLanguage();

function render(text) {
  const root = document.createElement("div");
  root.innerHTML = renderToStaticMarkup(
    <QueryClientProvider client={new QueryClient()}>
      <Markdown text={text} />
    </QueryClientProvider>,
  );
  return root;
}

test("HTML stays text", () => {
  const html = '<script>alert(1)</script> <img src="x" onerror="alert(1)"> <iframe></iframe>';
  const root = render(html);
  expect(root.querySelector("script, img, iframe")).toBeNull();
  expect(root.textContent).toBe(html);
});

test("only web addresses become links, and an image is only a link", () => {
  const root = render(
    "[a](javascript:alert(1)) [b](file:///x) [c](/x) [d](//x.test) <me@x.test> ![e](https://x.test/e.png)",
  );
  expect([...root.querySelectorAll("a")].map((link) => link.href)).toEqual(["https://x.test/e.png"]);
  expect(root.querySelector("img")).toBeNull();
});

test.each([
  ["quotes", `${">".repeat(5000)} deep`],
  ["short quotes", `${">".repeat(400)} deep`],
  ["wide table", `${"a|".repeat(300)}\n${"-|".repeat(300)}\n${"a\n".repeat(1000)}`],
  ["address", `http://a.b/${")".repeat(5000)}a`],
  ["lists", `${"- ".repeat(5000)}deep`],
  ["brackets", "[".repeat(20_000)],
  ["emphasis", "*a _b ".repeat(5000)],
  ["one line", "word ".repeat(100_000)],
])("slow text is not rendered as Markdown on the window's thread: %s", (_, text) => {
  expect(render(text).querySelector(".plain").textContent).toBe(text);
});

const formulas = (text) => [...render(text).querySelectorAll(".formula")].map((it) => it.textContent.trim());

test("maths is found between each kind of delimiter", () => {
  expect(formulas("$a_1 * b_2$, \\(c\\) and $$d$$\n\n$$\ne\n$$\n\n> \\[\n> f\n> g\n> \\]")).toEqual([
    "a_1 * b_2",
    "c",
    "d",
    "e",
    "f g",
  ]);
});

test.each(["$5 and $6", "$5-$6", "US$ 5 or 6 $", "$HOME/$USER", "$(a)$(b)", "costs $5, see `$x$`", "\\[1\\]", "\\$a$"])(
  "%s is no maths",
  (text) => expect(formulas(text)).toEqual([]),
);

test("formatting between two prices is kept", () => {
  expect(render("$5 **and** $6").querySelector("p").innerHTML).toBe("$5 <strong>and</strong> $6");
});

test("a match is found across formatting, in any case, with its punctuation literal", () => {
  const matches = findMatches(render("Call **foo**Bar(x) or fooBarx, 缓存"), ["foobar(x)", "缓存"]);
  expect(matches.map(String)).toEqual(["fooBar(x)", "缓存"]);
});
