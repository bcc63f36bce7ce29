import { useQuery } from "@tanstack/react-query";
import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { CopyButton } from "../components/CopyButton";
import { highlight } from "./highlight";

/** Plain at once, and coloured when the highlighter has answered. */
export function CodeBlock({ code, language }: { code: string; language?: string }) {
  const { data: tree } = useQuery({
    queryKey: ["highlight", language, code],
    queryFn: ({ signal }) => (language ? highlight({ code, language }, signal) : null),
    staleTime: "static",
    structuralSharing: false,
  });
  const coloured = useMemo(() => tree && toJsxRuntime(tree, { Fragment, jsx, jsxs }), [tree]);
  return (
    <div className="code-block">
      <pre>
        <code>{coloured ?? code}</code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
