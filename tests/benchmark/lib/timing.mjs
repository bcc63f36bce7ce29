import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../../scripts/lib/process.mjs";

/**
 * An answer, and the milliseconds from asking until its last byte. Parsing it is not counted.
 * @template T
 * @typedef {{ ms: number, value: T }} Timed
 */

const PATIENCE_MS = 1_800_000;

/** @param {number[]} numbers */
export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Polls until `test` holds. The pauses grow with the wait, so polling takes little CPU and adds at most 3%, or 4 ms.
 * @param {string} what
 * @param {() => Promise<unknown>} test
 */
export async function until(what, test, patienceMs = PATIENCE_MS) {
  const began = performance.now();
  while (!(await test())) {
    const waited = performance.now() - began;
    if (waited > patienceMs) throw new Failure(`Gave up waiting until ${what}.`);
    await sleep(Math.min(250, Math.max(4, waited * 0.03)));
  }
}

/**
 * The median of up to `runs` requests, and at least three, after one that warms up and gives the answer.
 * @template T
 * @param {(run: number) => Promise<Timed<T>>} request
 * @returns {Promise<Timed<T> & { firstMs: number }>}
 */
export async function repeated(request, runs = 31, budgetMs = 1500) {
  const first = await request(0);
  const [times, began] = [/** @type {number[]} */ ([]), performance.now()];
  while (times.length < runs && (times.length < 3 || performance.now() - began < budgetMs)) {
    times.push((await request(times.length + 1)).ms);
  }
  return { ms: median(times), value: first.value, firstMs: first.ms };
}

/**
 * A quick wrong answer is worth nothing.
 * @param {unknown} isRight
 * @param {string} expectation
 * @returns {asserts isRight}
 */
export function check(isRight, expectation) {
  if (!isRight) throw new Failure(`Wrong answer: expected ${expectation}.`);
}
