import type { Root } from "hast";

export interface Job {
  code: string;
  language: string;
}

const MAX_LENGTH = 30_000;
const PATIENCE_MS = 8_000;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function run(job: Job): Promise<Root | null> {
  worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  const running = worker;
  return new Promise((resolve) => {
    const giveUp = () => {
      clearTimeout(timer);
      running.terminate();
      worker = undefined;
      resolve(null);
    };
    const timer = setTimeout(giveUp, PATIENCE_MS);
    running.onerror = giveUp;
    running.onmessage = ({ data }: MessageEvent<Root | null>) => {
      clearTimeout(timer);
      resolve(data);
    };
    running.postMessage(job);
  });
}

/** Colours code in a worker, loaded on first use, as a grammar's patterns can run for ever on hostile text. */
export function highlight(job: Job, signal: AbortSignal): Promise<Root | null> {
  if (job.code.length > MAX_LENGTH) return Promise.resolve(null);
  const result = queue.then(() => (signal.aborted ? null : run(job))).catch(() => null);
  queue = result;
  return result;
}
