import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { CopyButton } from "../components/CopyButton";
import { useOffloaded } from "./offload";

/** Plain at once, and coloured when the highlighter has answered. */
export function CodeBlock({ code, language }: { code: string; language?: string }) {
  const tree = useOffloaded(language ? { text: code, language } : undefined);
  const coloured = useMemo(() => tree && toJsxRuntime(tree, { Fragment, jsx, jsxs }), [tree]);
  return (
    <div className="copyable code-block">
      <pre>
        <code>{coloured ?? code}</code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
