import { skipToken, useQuery } from "@tanstack/react-query";
import type { Root } from "hast";

/** Code to colour, or with no language Markdown to parse. */
export interface Job {
  text: string;
  language?: string;
}

const PATIENCE_MS = 5_000;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function run(job: Job): Promise<Root | null> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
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

function enqueue(job: Job, signal: AbortSignal): Promise<Root | null> {
  const result = queue.then(() => (signal.aborted ? null : run(job))).catch(() => null);
  queue = result;
  return result;
}

/**
 * Does a job in a worker, which is loaded on first use and ended if hostile text keeps it busy. Gives `undefined`
 * until then, and `null` if the text has to stay plain.
 */
export function useOffloaded(job: Job | undefined): Root | null | undefined {
  return useQuery({
    queryKey: ["tree", job],
    queryFn: job ? ({ signal }) => enqueue(job, signal) : skipToken,
    staleTime: "static",
    structuralSharing: false,
  }).data;
}
