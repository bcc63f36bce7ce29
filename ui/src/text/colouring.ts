// Code is coloured in a worker, which is loaded on first use and ended if hostile text keeps it busy.

export interface Code {
  text: string;
  language: string;
}

export type Token = string | { className: string; children: Token[] };

const PATIENCE_MS = 5_000;
/** An unused worker holds some tens of megabytes. */
const IDLE_MS = 20_000;

let worker: Worker | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function run(code: Code): Promise<Token[] | null> {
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
    running.onmessage = ({ data }: MessageEvent<Token[] | null>) => {
      endAfter(IDLE_MS);
      resolve(data);
    };
    running.postMessage(code);
  });
}

/** `null` if the code has to stay plain. */
export function colour(code: Code, signal: AbortSignal): Promise<Token[] | null> {
  const result = queue.then(() => (signal.aborted ? null : run(code))).catch(() => null);
  queue = result;
  return result;
}
