import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createHintReader } from "./hints";
import { keys } from "./queries";
import { createRefresher } from "./refresher";

const PAUSE = 100;

/** A library with two conversations, and a window that shows both of them and the list. */
async function setUp({ latency = 1 } = {}) {
  const client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity, gcTime: Infinity } } });
  const stored = { a: 0, b: 0, list: 0 };
  const reads = { a: 0, b: 0, list: 0 };
  const queryKeys = { a: keys.history("a"), b: keys.history("b"), list: keys.lists };
  for (const [name, queryKey] of Object.entries(queryKeys)) {
    const queryFn = () => {
      reads[name]++;
      const value = stored[name];
      return new Promise((resolve) => setTimeout(resolve, latency, value));
    };
    new QueryObserver(client, { queryKey, queryFn }).subscribe(() => {});
  }
  const refresh = createRefresher(client, () => PAUSE);
  const staleKeys = createHintReader();
  let sequence = 0;
  return {
    stored,
    reads,
    refresh,
    shown: () => Object.fromEntries(Object.entries(queryKeys).map(([name, key]) => [name, client.getQueryData(key)])),
    deliver: (batch) => refresh(staleKeys(batch)),
    append(targetKey) {
      stored[targetKey]++;
      stored.list++;
      return [
        { method: "session_history_changed", params: { targetKey } },
        { method: "project_tree_changed", params: { previous: String(sequence), sequence: String(++sequence) } },
      ];
    },
  };
}

const settle = () => vi.runAllTimersAsync();

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe("once in step", () => {
  let window;
  beforeEach(async () => {
    window = await setUp();
    window.deliver(window.append("a"));
    await settle();
  });

  test("a hint reads only what it concerns", async () => {
    const before = { ...window.reads };
    window.deliver(window.append("a"));
    await settle();
    expect(window.shown()).toEqual(window.stored);
    expect(window.reads).toEqual({ a: before.a + 1, b: before.b, list: before.list + 1 });
  });

  test("a dropped batch is made up for by the next", async () => {
    window.append("b");
    window.deliver(window.append("a"));
    await settle();
    expect(window.shown()).toEqual({ a: 2, b: 1, list: 3 });
  });

  test("a repeated batch does not read everything", async () => {
    const batch = window.append("a");
    const before = window.reads.b;
    window.deliver(batch);
    window.deliver(batch);
    await settle();
    expect(window.shown()).toEqual(window.stored);
    expect(window.reads.b).toBe(before);
  });

  test("any order of batches, with any but the newest lost, ends in step", async () => {
    for (const order of [[2], [2, 1, 0], [1, 0, 2], [0, 2], [2, 0], [1, 2, 1], [2, 2, 0]]) {
      const batches = ["b", "a", "a"].map(window.append);
      for (const index of order) {
        window.deliver(batches[index]);
        await vi.advanceTimersByTimeAsync(PAUSE / 2);
      }
      await settle();
      expect(window.shown(), order.join()).toEqual(window.stored);
    }
  });

  test("a flood of hints is throttled, and no timer is left", async () => {
    const before = window.reads.list;
    for (let count = 0; count < 200; count++) {
      window.deliver(window.append("a"));
      await vi.advanceTimersByTimeAsync(5);
    }
    await vi.advanceTimersByTimeAsync(3 * PAUSE);
    expect(window.reads.list - before).toBeLessThanOrEqual(1000 / PAUSE + 2);
    expect(window.shown()).toEqual(window.stored);
    expect(vi.getTimerCount()).toBe(0);
  });
});

test("a change during the first, slow read is not lost", async () => {
  const window = await setUp({ latency: 10 * PAUSE });
  window.deliver(window.append("a"));
  await settle();
  expect(window.shown()).toEqual({ a: 1, b: 0, list: 1 });
});

test("reads slower than the hints still arrive", async () => {
  const window = await setUp({ latency: 3 * PAUSE });
  for (let count = 0; count < 20; count++) {
    window.deliver(window.append("a"));
    await vi.advanceTimersByTimeAsync(PAUSE);
  }
  expect(window.shown().a).toBeGreaterThan(10);
});
