import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";

interface Job {
  text: string;
  language?: string;
}

/**
 * The result of work on a text that is done off this thread, and `undefined` until then. While a text grows, as a
 * streamed reply does, its last result stays and each job is left to finish before the next starts.
 */
export function useOffloaded<Wanted extends Job, Result>(
  wanted: Wanted | undefined,
  work: (job: Wanted, signal: AbortSignal) => Promise<Result | null>,
): Result | null | undefined {
  const [{ job, hasGrown }, start] = useState({ job: wanted, hasGrown: false });
  const { data, isFetching } = useQuery({
    queryKey: ["tree", job],
    queryFn: job ? ({ signal }) => work(job, signal).catch(() => null) : skipToken,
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
