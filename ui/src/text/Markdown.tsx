import "./text.css";

import { openUrl } from "@tauri-apps/plugin-opener";
import type { Element } from "hast";
import { t } from "i18next";
import { Image } from "lucide-react";
import { type MouseEvent, memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { showError } from "../actions/toasts";
import { Boundary } from "../components/Boundary";
import { CodeBlock } from "./CodeBlock";
import { isQuickToParse } from "./limits";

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
  const language = /^language-(.{1,30})$/.exec(String(code.properties.className))?.[1];
  return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
}

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  img: ({ src, alt }) => (
    <Link href={src}>
      <Image /> {alt || t("part.image")}
    </Link>
  ),
  pre: Fence,
  table: ({ children }) => (
    <div className="table-frame">
      <table>{children}</table>
    </div>
  ),
};

const PLUGINS = [remarkGfm];

/** The one place where untrusted Markdown is rendered. HTML stays text, and an image is only a link. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const plain = <div className="plain">{text}</div>;
  if (!isQuickToParse(text)) return plain;
  return (
    <Boundary fallback={plain}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      </div>
    </Boundary>
  );
});
