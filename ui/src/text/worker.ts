import { common, createLowlight } from "lowlight";
import type { Job } from "./offload";
import { parseMarkdown } from "./parse";
import { isQuickToRender } from "./tree";

const lowlight = createLowlight(common);

function toTree({ text, language }: Job) {
  if (language === undefined) return parseMarkdown(text);
  return lowlight.registered(language) ? lowlight.highlight(language, text) : null;
}

self.onmessage = ({ data }: MessageEvent<Job>) => {
  const tree = toTree(data);
  self.postMessage(tree && isQuickToRender(tree) ? tree : null);
};
