import { under } from "../lib/report.mjs";
import { median } from "../lib/timing.mjs";
import { OPENED, SPEEDS } from "./use.mjs";

const slowest = (times) => times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1];

function near(measure, ours, floor) {
  const ratio = ours / floor;
  return { measure, unit: "ms", figures: [ours, floor], ratio, target: "within 1.3x", met: ratio <= 1.3 };
}

function above(measure, unit, ours, floor, room) {
  const target = `at most ${room}${unit === "%" ? "" : " "}${unit} more`;
  return { measure, unit, figures: [ours, floor], target, met: ours - floor <= room };
}

function scrolling(what, frames, floor) {
  return SPEEDS.flatMap((speed, at) => [
    near(`Frame time, ${what} at ${speed} px a frame`, median(frames[at]), median(floor[at])),
    { measure: "The same, 95th percentile", unit: "ms", figures: [slowest(frames[at]), slowest(floor[at])] },
  ]);
}

/** `starts` and `idling` are pairs of our figure and the empty app's. */
export function toTable({ starts, idling: [idle, emptyIdle], ours, empty }) {
  const [before, after] = ours.memory.slice(-2);
  const rows = [
    near("Process start to rows on screen", ...starts),
    under("Click to readable conversation", "ms", median(ours.opens), 60),
    { measure: "The same, 95th percentile", unit: "ms", figures: [slowest(ours.opens), null] },
    under("Click to readable giant", "ms", median(ours.giantOpens), 60),
    under("Keystroke to results", "ms", median(ours.keystrokes), 50),
    under("Overview, opened for the first time", "ms", ours.overview, 100),
    { measure: "Rename, until it shows", unit: "ms", figures: [median(ours.renames), null] },
    { measure: "Archive, until the row is gone", unit: "ms", figures: [median(ours.archives), null] },
    ...scrolling("sidebar", ours.sidebarFrames, empty.frames),
    ...scrolling("giant", ours.giantFrames, empty.frames),
    above("Memory, idle on a conversation", "MB", idle.memory, emptyIdle.memory, 100),
    ...OPENED.map((count, at) =>
      above(`Memory after ${count} conversations`, "MB", ours.memory[at], empty.memory, 100),
    ),
    under(`Growth from ${OPENED.slice(-2).join(" to ")}`, "MB", after - before, 10),
    // One tick of the system's clock in the time that is watched.
    above("CPU when idle", "%", idle.cpu, emptyIdle.cpu, 0.2),
  ];
  return { title: "In the window", columns: ["Threadkeep", "Empty app"], rows };
}
