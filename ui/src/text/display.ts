// Text as it goes on screen. What is stored, searched and copied by a button is never changed.

/** Embeddings, overrides and isolates: these reorder what follows them, and can close an isolate of ours. */
const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;
export const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefe\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const ACCENT = /\p{M}/u;
const LONG_WORD = /[^ \n]{300}/gu;

const isCostly = (word: string) => RIGHT_TO_LEFT.test(word) || word.split(ACCENT).length > 30;

/** WebKit takes minutes to wrap a few pages of such characters without a space. One of zero width does not help. */
function breakable(text: string): string {
  if (!RIGHT_TO_LEFT.test(text) && !ACCENT.test(text)) return text;
  return text.replace(LONG_WORD, (word) => (isCostly(word) ? `${word} ` : word));
}

/** For messages. Right-to-left writing needs none of the controls that are dropped. */
export function asProse(text: string): string {
  return breakable(text.replace(REORDERING, ""));
}

/** For code, commands, paths and names, where a hidden control matters and so is spelled out. */
export function asLiteral(text: string): string {
  return breakable(text.replace(REORDERING, (control) => `<U+${control.charCodeAt(0).toString(16).toUpperCase()}>`));
}
