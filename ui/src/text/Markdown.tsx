import "./text.css";
import "./code.css";

import { openUrl } from "@tauri-apps/plugin-opener";
import { t } from "i18next";
import { Image } from "lucide-react";
import { createElement, type MouseEvent, memo, type ReactNode, useRef, useState } from "react";
import { showError } from "../actions/toasts";
import type { Markup } from "../bindings";
import { CodeBlock } from "./CodeBlock";
import { asLiteral, asProse } from "./display";
import { Formula } from "./Formula";
import { useOffloaded } from "./offload";
import { parseMarkdown, type Tree } from "./parse";
import { textOf } from "./tree";

function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return <span title={href}>{children}</span>;
  const url = new URL(href).href;
  const open = (event: MouseEvent) => {
    event.preventDefault();
    if (event.button < 2) openUrl(url).catch(showError);
  };
  return (
    <a href={url} title={url} rel="noreferrer" draggable={false} onClick={open} onAuxClick={open}>
      {children}
    </a>
  );
}

function render(node: Markup, key: number): ReactNode {
  if (typeof node === "string") return asProse(node);
  const children = () => node.children.map(render);
  switch (node.tag) {
    case "a":
      return (
        <Link key={key} href={node.href}>
          {children()}
        </Link>
      );
    case "img":
      return (
        <Link key={key} href={node.href}>
          <Image /> {asProse(textOf(node)) || t("part.image")}
        </Link>
      );
    case "code":
      return <code key={key}>{asLiteral(textOf(node))}</code>;
    case "pre":
      return <CodeBlock key={key} code={textOf(node)} language={node.language} />;
    case "formula":
      return <Formula key={key} tex={textOf(node)} isBlock={node.block} />;
    case "heading":
      return createElement(`h${node.level}`, { key }, children());
    case "ol":
      return createElement("ol", { key, start: node.start }, children());
    case "li":
      // WebKit paints no highlight on bare text that has a block, such as a nested list, beside it.
      return (
        <li key={key}>{children().map((it, at) => (typeof it === "string" ? <span key={at}>{it}</span> : it))}</li>
      );
    case "task":
      return <input key={key} type="checkbox" checked={node.done} disabled />;
    case "footnote":
      return (
        <div key={key} className="footnote">
          <sup>{asProse(node.label)}</sup>
          <div>{children()}</div>
        </div>
      );
    case "table":
      return (
        <div key={key} className="table-frame">
          <table>
            <tbody>{children()}</tbody>
          </table>
        </div>
      );
    case "th":
    case "td":
      return createElement(node.tag, { key, style: { textAlign: node.align ?? undefined } }, children());
    case "br":
    case "hr":
      return <node.tag key={key} />;
    default:
      return <node.tag key={key}>{children()}</node.tag>;
  }
}

interface MarkdownProps {
  text: string;
  tree?: Tree;
}

const parseOne = async ({ text }: { text: string }) => (await parseMarkdown([text]))[0] ?? null;

/**
 * The one place where untrusted Markdown is rendered. HTML stays text, and an image is only a link. Without its
 * `tree`, the text is parsed first.
 */
export const Markdown = memo(function Markdown(props: MarkdownProps) {
  const [cameParsed] = useState(props.tree !== undefined);
  return cameParsed && props.tree !== undefined ? <Rendered {...props} /> : <Parsing {...props} />;
});

function Parsing({ text, tree }: MarkdownProps) {
  const parsed = useOffloaded(tree === undefined ? { text } : undefined, parseOne);
  // A reply that is streaming is stored from time to time, and stays on screen as it changes hands.
  const shown = useRef<Tree>(undefined);
  shown.current = [tree, parsed, shown.current].find((it) => it !== undefined);
  return <Rendered text={text} tree={shown.current} />;
}

function Rendered({ text, tree }: MarkdownProps) {
  if (!tree) return <div className={tree === null ? "plain" : "plain loading-state"}>{asProse(text)}</div>;
  return <div className="markdown">{tree.map(render)}</div>;
}
