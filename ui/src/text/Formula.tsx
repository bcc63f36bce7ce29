import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef, useState } from "react";
import { asLiteral, asProse } from "./display";

/** TeX as MathML. It shows as its source until the renderer has loaded, and if that rejects it. */
export function Formula({ tex, isBlock }: { tex: string; isBlock: boolean }) {
  const { data: renderer } = useQuery({
    queryKey: ["typeset"],
    queryFn: () => import("./typeset"),
    staleTime: "static",
    gcTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
  const element = useRef<HTMLSpanElement>(null);
  const [isTypeset, setTypeset] = useState(false);
  useLayoutEffect(() => {
    if (renderer && element.current) setTypeset(renderer.typeset(asProse(tex), element.current, isBlock));
  }, [renderer, tex, isBlock]);
  return (
    <span className="formula" data-block={isBlock || undefined}>
      <span ref={element} />
      {!isTypeset && <code>{asLiteral(tex)}</code>}
    </span>
  );
}
