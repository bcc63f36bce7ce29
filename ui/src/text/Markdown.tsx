import "./text.css";
import "./code.css";

import { openUrl } from "@tauri-apps/plugin-opener";
import type { Element, Root } from "hast";
import { type Components, toJsxRuntime } from "hast-util-to-jsx-runtime";
import { t } from "i18next";
import { Image } from "lucide-react";
import { Children, type MouseEvent, memo, type ReactNode, useRef } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { showError } from "../actions/toasts";
import { CodeBlock } from "./CodeBlock";
import { asLiteral, asProse } from "./display";
import { Formula } from "./Formula";
import { useOffloaded } from "./offload";
import { isQuickToParse, parseMarkdown } from "./parse";
import { isQuickToRender } from "./tree";

function Link({ href = "", children }: { href?: string; children: ReactNode }) {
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

function Fence({ node }: { node?: Element }) {
  const code = node?.children[0];
  if (code?.type !== "element") return null;
  const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
  const language = /^language-([^,]{1,30})/.exec(String(code.properties.className))?.[1];
  if (language === "math") return <Formula tex={text} isBlock />;
  return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
}

function Code({ className, children }: { className?: string; children?: ReactNode }) {
  if (!className) return <code>{asLiteral(String(children))}</code>;
  return <Formula tex={String(children)} isBlock={className !== "math-in-text"} />;
}

const components: Partial<Components> = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  img: ({ src, alt }) => (
    <Link href={src}>
      <Image /> {asProse(alt ?? "") || t("part.image")}
    </Link>
  ),
  code: Code,
  // WebKit paints no highlight on bare text that has a block, such as a nested list, beside it.
  li: ({ className, id, children }) => (
    <li {...{ className, id }}>
      {Children.map(children, (child) => (typeof child === "string" ? <span>{child}</span> : child))}
    </li>
  ),
  pre: Fence,
  table: ({ children }) => (
    <div className="table-frame">
      <table>{children}</table>
    </div>
  ),
};

/** The one place where untrusted Markdown is rendered. HTML stays text, and an image is only a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const isQuick = isQuickToParse(text);
  const offloaded = useOffloaded(isQuick ? undefined : { text });
  // A text that grows too long for this thread stays on screen until the worker has answered.
  const lastQuick = useRef<Root | null>(undefined);
  if (isQuick) {
    const tree = parseMarkdown(text);
    lastQuick.current = isQuickToRender(tree) ? tree : null;
  }
  return <Rendered text={text} tree={offloaded === undefined ? lastQuick.current : offloaded} />;
});

function Rendered({ text, tree }: { text: string; tree?: Root | null }) {
  if (!tree) return <div className={tree === null ? "plain" : "plain loading-state"}>{asProse(text)}</div>;
  return <div className="markdown">{toJsxRuntime(tree, { Fragment, jsx, jsxs, components, passNode: true })}</div>;
}
