import { readFileSync } from "node:fs";
import { processTree } from "../lib/usage.mjs";

/** The proportional set size of an app's processes in MB, without the driver that may have started them. */
export function memoryOf(pid) {
  const read = (member, name) => readFileSync(`/proc/${member}/${name}`, "utf8");
  return processTree(pid)
    .filter((member) => read(member, "comm").trim() !== "WebKitWebDriver")
    .reduce((sum, member) => sum + (Number(/^Pss:\s+(\d+)/m.exec(read(member, "smaps_rollup"))[1]) * 1024) / 1e6, 0);
}
