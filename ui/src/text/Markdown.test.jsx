import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { followLanguage } from "../i18n";
import { Markdown } from "./Markdown";
import { findMatches } from "./matches";

followLanguage();

const element = (tag, children, attributes) => ({ tag, children: [children].flat(), ...attributes });

function render(...tree) {
  const root = document.createElement("div");
  root.innerHTML = renderToStaticMarkup(
    <QueryClientProvider client={new QueryClient()}>
      <Markdown text="" tree={tree} />
    </QueryClientProvider>,
  );
  return root;
}

test("HTML stays text", () => {
  const html = '<script>alert(1)</script> <img src="x" onerror="alert(1)"> <iframe></iframe>';
  const root = render(element("p", html));
  expect(root.querySelector("script, img, iframe")).toBeNull();
  expect(root.textContent).toBe(html);
});

test("only web addresses become links, and an image is only a link", () => {
  const others = ["javascript:alert(1)", "file:///x", "/x", "//x.test", "me@x.test"];
  const root = render(
    ...others.map((href) => element("a", "a", { href })),
    element("img", "e", { href: "https://x.test/e.png" }),
  );
  expect([...root.querySelectorAll("a")].map((link) => link.href)).toEqual(["https://x.test/e.png"]);
  expect(root.querySelector("img")).toBeNull();
});

test("a match is found across formatting, in any case, with its punctuation literal", () => {
  const root = render(element("p", ["Call ", element("strong", "foo"), "Bar(x) or fooBarx, 缓存"]));
  expect(findMatches(root, ["foobar(x)", "缓存"]).map(String)).toEqual(["fooBar(x)", "缓存"]);
});

test("the end of a block parts two words", () => {
  const root = render(element("p", "one"), element("ul", element("li", "two")));
  expect(findMatches(root, ["onetwo"])).toEqual([]);
  expect(findMatches(root, ["one two"])).toHaveLength(1);
  expect(findMatches(root, ["one "]).map(String)).toEqual(["one"]);
});
