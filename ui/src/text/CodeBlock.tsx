import { type ReactNode, useMemo } from "react";
import { CopyButton } from "../components/CopyButton";
import { colour, type Token } from "./colouring";
import { asLiteral } from "./display";
import { useOffloaded } from "./offload";

function render(token: Token, key: number): ReactNode {
  if (typeof token === "string") return token;
  return (
    <span key={key} className={token.className}>
      {token.children.map(render)}
    </span>
  );
}

/** Plain at once, and coloured when the highlighter has answered. */
export function CodeBlock({ code, language }: { code: string; language: string | null }) {
  const text = useMemo(() => asLiteral(code), [code]);
  const tokens = useOffloaded(language ? { text, language } : undefined, colour);
  const coloured = useMemo(() => tokens?.map(render), [tokens]);
  return (
    <div className="copyable code-block">
      <pre>
        <code>{coloured ?? text}</code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
