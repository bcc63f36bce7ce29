import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { Code, Token } from "./colouring";
import { isQuickToRender } from "./tree";

const lowlight = createLowlight(common);

function toToken(node: RootContent): Token {
  if (node.type !== "element") return "value" in node ? node.value : "";
  return { className: [node.properties.className].flat().join(" "), children: node.children.map(toToken) };
}

self.onmessage = ({ data: { text, language } }: MessageEvent<Code>) => {
  const tokens = lowlight.registered(language) && lowlight.highlight(language, text).children.map(toToken);
  self.postMessage(tokens && isQuickToRender(tokens) ? tokens : null);
};
