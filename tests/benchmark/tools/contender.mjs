// What the comparison asks of Threadkeep and of an indexed peer alike.

/** @typedef {import("../corpus/index.mjs").Session} Session */
/**
 * @template T
 * @typedef {import("../lib/timing.mjs").Timed<T>} Timed
 */

/** @typedef {{ text: string, kind: "word" | "phrase" | "prefix" | "fragment", within?: Session }} Query */
/** @typedef {() => Promise<string>} Hit Looks up the id of the session that was hit. */

/**
 * @typedef {object} Contender
 * @property {number} appendPauseMs Keeps appends far enough apart for each to be handled by itself.
 * @property {(count: number) => Promise<boolean>} hasListed Cheap enough to poll.
 * @property {() => Promise<string[]>} listAll The ids on every page of the list.
 * @property {() => Promise<void>} finishSync Called once all are listed. Returns when all are searchable.
 * @property {() => Promise<Timed<number>>} sidebar Asks for 500 rows, and counts them.
 * @property {(session: Session, limit: number) => Promise<Timed<number>>} lastMessages
 * @property {(query: Query) => Promise<Timed<Hit[]>>} search The top 30, with snippets.
 * @property {() => Promise<void>} stop
 */

/** @typedef {Contender & import("../lib/program.mjs").Program} Running */

/** @type {(hits: Hit[], session: string) => Promise<boolean>} */
export async function includesSession(hits, session) {
  for (const hit of hits) if ((await hit()) === session) return true;
  return false;
}
