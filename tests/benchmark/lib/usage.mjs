// What a process and its children use, from /proc.
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const TICKS_PER_SECOND = 100;

/**
 * @param {number} pid
 * @returns {number[]}
 */
export function processTree(pid) {
  const tasks = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  const children = tasks.flatMap((task) => read(pid, `task/${task}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap((child) => processTree(Number(child)))];
}

/**
 * User and system time, also of children that have ended.
 * @param {number} pid
 */
export function cpuSeconds(pid) {
  const fields = processTree(pid).flatMap((id) =>
    read(id, "stat")
      .replace(/^.*\) /s, "")
      .split(" ")
      .slice(11, 15),
  );
  return fields.reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

/**
 * @param {number[]} pids
 * @param {"VmRSS" | "VmHWM"} field Resident memory now, or at its highest.
 */
export function residentMegabytes(pids, field) {
  const kibibytes = pids.map((pid) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(pid, "status"))?.[1] ?? 0));
  return (kibibytes.reduce((sum, size) => sum + size, 0) * 1024) / 1e6;
}

/**
 * Allocated blocks, as `du` counts them.
 * @param {string} folder
 */
export function diskMegabytes(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + lstatSync(join(folder, name)).blocks * 512, 0) / 1e6;
}

/** @type {(pid: number, name: string) => string} */
function read(pid, name) {
  return unlessGone(() => readFileSync(`/proc/${pid}/${name}`, "utf8"), "");
}

/** @type {<T>(read: () => T, fallback: T) => T} */
function unlessGone(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}
