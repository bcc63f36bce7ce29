import type { Element, Root } from "hast";
import type { Html } from "mdast";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import { asProse } from "./display";
import { mathSyntax, mathTree } from "./mathSyntax";

const keepAsText = (_: unknown, html: Html) => ({ type: "text" as const, value: html.value });

const processor = unified()
  .data({ micromarkExtensions: [mathSyntax], fromMarkdownExtensions: [mathTree] })
  .use(remarkParse)
  .use(remarkGfm)
  .use(remarkMath, { singleDollarTextMath: false })
  .use(remarkRehype, { handlers: { html: keepAsText } });

/** On the tree rather than the source, in which any character can be written as a reference. Code is shown otherwise. */
function prepareProse(parent: Root | Element) {
  for (const node of parent.children) {
    if (node.type === "text") node.value = asProse(node.value);
    else if (node.type === "element" && node.tagName !== "code") prepareProse(node);
  }
}

export function parseMarkdown(text: string): Root {
  const tree = processor.runSync(processor.parse(text));
  prepareProse(tree);
  return tree;
}

/** The parser is quadratic or worse in several kinds of punctuation, so only a text with little of it is sure to be quick. */
export function isQuickToParse(text: string): boolean {
  return text.length <= 6_000 && (text.match(/[\n\r!-+\-.:<->@[-`|~]/g)?.length ?? 0) <= 500;
}
