import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import type { Root } from "hast";
import { useState } from "react";

/** Code to colour, or with no language Markdown to parse. */
export interface Job {
  text: string;
  language?: string;
}

const PATIENCE_MS = 5_000;
/** An unused worker holds some tens of megabytes. */
const IDLE_MS = 20_000;

let worker: Worker | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function run(job: Job): Promise<Root | null> {
  worker ??= new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const running = worker;
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      running.terminate();
      worker = undefined;
      resolve(null);
    };
    const endAfter = (milliseconds: number) => {
      clearTimeout(timer);
      timer = setTimeout(end, milliseconds);
    };
    endAfter(PATIENCE_MS);
    running.onerror = end;
    running.onmessage = ({ data }: MessageEvent<Root | null>) => {
      endAfter(IDLE_MS);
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
 * until then, and `null` if the text has to stay plain. While a text grows, as a streamed reply does, its last tree
 * stays and each job is left to finish before the next starts.
 */
export function useOffloaded(wanted: Job | undefined): Root | null | undefined {
  const [{ job, hasGrown }, start] = useState({ job: wanted, hasGrown: false });
  const { data, isFetching } = useQuery({
    queryKey: ["tree", job],
    queryFn: job ? ({ signal }) => enqueue(job, signal) : skipToken,
    staleTime: "static",
    gcTime: 10_000,
    structuralSharing: false,
    ...(hasGrown && { placeholderData: keepPreviousData, gcTime: 0 }),
  });
  if (wanted?.text !== job?.text || wanted?.language !== job?.language) {
    const grows = !!job && job.language === wanted?.language && !!wanted?.text.startsWith(job.text);
    if (!grows || !isFetching) start({ job: wanted, hasGrown: grows });
  }
  return data;
}
