// The searches that every contender is given.
import { includesSession } from "../tools/contender.mjs";

/**
 * @typedef {import("../tools/contender.mjs").Query & Expectation} Search
 * @typedef {object} Expectation
 * @property {string} measure
 * @property {number} [factor] How many times faster than the peer Threadkeep should be.
 * @property {"many" | "giant" | "none"} finds
 */

/**
 * @param {import("../corpus/index.mjs").Truth} truth
 * @returns {Search[]}
 */
export function searchesFor({ queries, giant }) {
  const { common, phrase, prefix, rare, chinese } = queries;
  return [
    { measure: "common word", text: common, kind: "word", finds: "many", factor: 20 },
    { measure: "phrase", text: phrase, kind: "phrase", finds: "many", factor: 5 },
    { measure: "prefix", text: prefix, kind: "prefix", finds: "many", factor: 5 },
    { measure: "rare word", text: rare, kind: "word", finds: "giant", factor: 2 },
    { measure: "Chinese word", text: chinese, kind: "word", finds: "many", factor: 2 },
    { measure: "fragment inside a rare word", text: rare.slice(2, -1), kind: "fragment", finds: "giant", factor: 4 },
    { measure: "fragment inside common words", text: "onfig", kind: "fragment", finds: "many" },
    { measure: "phrase of two very common words", text: "of the", kind: "phrase", finds: "many" },
    { measure: "common words, in no text's order", text: "the of and to is the", kind: "phrase", finds: "none" },
    { measure: "word that occurs nowhere", text: "zqabsentword", kind: "word", finds: "none" },
    { measure: "common word in the giant session", text: "error", kind: "word", within: giant, finds: "many" },
    { measure: "rare word in the giant session", text: rare, kind: "word", within: giant, finds: "giant" },
  ];
}

/**
 * @param {import("../corpus/index.mjs").Needle} needle
 * @returns {import("../tools/contender.mjs").Query}
 */
export function queryFor({ query }) {
  return { text: query, kind: query.includes(" ") ? "phrase" : "word" };
}

/**
 * @param {import("../tools/contender.mjs").Contender} app
 * @param {import("../corpus/index.mjs").Truth} truth
 */
export async function missedNeedles(app, { needles }) {
  const missed = [];
  for (const needle of needles) {
    const { value: hits } = await app.search(queryFor(needle));
    if (!(await includesSession(hits, needle.session))) missed.push(`${needle.agent} ${needle.kind}`);
  }
  return missed;
}
