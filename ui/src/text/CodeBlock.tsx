import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { CopyButton } from "../components/CopyButton";
import { asLiteral } from "./display";
import { useOffloaded } from "./offload";

/** Plain at once, and coloured when the highlighter has answered. */
export function CodeBlock({ code, language }: { code: string; language?: string }) {
  const text = useMemo(() => asLiteral(code), [code]);
  const tree = useOffloaded(language ? { text, language } : undefined);
  const coloured = useMemo(() => tree && toJsxRuntime(tree, { Fragment, jsx, jsxs }), [tree]);
  return (
    <div className="copyable code-block">
      <pre>
        <code>{coloured ?? text}</code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
