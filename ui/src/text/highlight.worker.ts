import { common, createLowlight } from "lowlight";
import type { Job } from "./highlight";

const lowlight = createLowlight(common);

self.onmessage = ({ data: { code, language } }: MessageEvent<Job>) => {
  self.postMessage(lowlight.registered(language) ? lowlight.highlight(language, code) : null);
};
