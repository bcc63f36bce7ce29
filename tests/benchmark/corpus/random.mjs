import { createHash } from "node:crypto";

/** A seeded generator (sfc32), so that the same options always give the same corpus. */
export class Random {
  #state;

  /** @param {...(string | number)} seed */
  constructor(...seed) {
    const digest = createHash("sha256").update(seed.join()).digest();
    this.#state = Uint32Array.from({ length: 4 }, (_, word) => digest.readUInt32LE(word * 4));
  }

  #word() {
    const state = this.#state;
    const result = (state[0] + state[1] + state[3]++) >>> 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result;
  }

  fraction() {
    return this.#word() / 2 ** 32;
  }

  /** @param {number} limit */
  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  /** @param {number} probability */
  chance(probability) {
    return this.fraction() < probability;
  }

  /** @type {<T>(items: ArrayLike<T>) => T} */
  pick(items) {
    return items[this.below(items.length)];
  }

  /** @type {<T>(items: ArrayLike<T>, count: number) => T[]} */
  picks(items, count) {
    return Array.from({ length: count }, () => this.pick(items));
  }

  /** @type {<T>(items: T[], weights: number[]) => T} */
  weighted(items, weights) {
    let left = this.fraction() * weights.reduce((sum, weight) => sum + weight);
    let index = 0;
    while (index < items.length - 1 && left >= weights[index]) left -= weights[index++];
    return items[index];
  }

  /** @type {<T>(items: T[]) => T[]} */
  shuffled(items) {
    const keyed = items.map((item) => ({ item, key: this.fraction() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }

  /** @param {number} sigma */
  logNormal(sigma) {
    const radius = Math.sqrt(-2 * Math.log(1 - this.fraction()));
    return Math.exp(sigma * radius * Math.cos(2 * Math.PI * this.fraction()));
  }

  /**
   * A whole number from 1 to `cap` with a long tail, as the sizes of real messages have.
   * @param {number} median
   * @param {number} cap
   */
  heavy(median, cap) {
    return Math.min(cap, 1 + Math.floor(median * this.logNormal(1.1)));
  }

  /** @param {number} length */
  bytes(length) {
    const bytes = Buffer.allocUnsafe(length + 3);
    for (let at = 0; at < length; at += 4) bytes.writeUInt32LE(this.#word(), at);
    return bytes.subarray(0, length);
  }

  uuid() {
    return this.bytes(15)
      .toString("hex")
      .replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-9$4-");
  }

  /** @param {string} prefix */
  token(prefix) {
    return prefix + this.bytes(18).toString("base64").replaceAll("+", "a").replaceAll("/", "b");
  }
}
