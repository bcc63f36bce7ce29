import type { Extension as TreeExtension } from "mdast-util-from-markdown";
import type { Construct, Extension, State } from "micromark-util-types";

declare module "micromark-util-types" {
  interface TokenTypeMap {
    tex: "tex";
    texData: "texData";
  }
}

const MAX_LENGTH = 2000;

/** TeX between two delimiters, if `accepts` agrees after seeing it and the character that follows. */
function delimited(open: string, close: string, accepts: (tex: string, next: string) => boolean): Construct {
  return {
    tokenize(effects, ok, nok) {
      let seen = "";
      let isInData = false;
      const setInData = (wanted: boolean) => {
        if (wanted !== isInData) effects[wanted ? "enter" : "exit"]("texData");
        isInData = wanted;
      };
      const step: State = (code) => {
        // Line endings, and then tabs, have negative codes.
        const character = code === null ? "" : code < -2 ? "\n" : code < 0 ? " " : String.fromCharCode(code);
        if (seen.length >= open.length + close.length && seen.endsWith(close)) {
          setInData(false);
          effects.exit("tex");
          return (accepts(seen.slice(open.length, -close.length), character) ? ok : nok)(code);
        }
        const isOpening = seen.length >= open.length || character === open[seen.length];
        if (!isOpening || !character || character === "`" || seen.length > MAX_LENGTH) return nok(code);
        if (!seen) effects.enter("tex");
        seen += character;
        setInData(character !== "\n");
        if (!isInData) effects.enter("lineEnding");
        effects.consume(code);
        if (!isInData) effects.exit("lineEnding");
        return step;
      };
      return step;
    },
  };
}

/** Prices and shell variables are not maths: `$5 and $6`, `$HOME/$USER`. */
const isDollarMath = (tex: string, next: string) => /^\S(.*\S)?$/.test(tex) && !/[\w{($]/.test(next);

/** `$…$`, `\(…\)` and `\[ … \]`. Without its spaces, the last is more often a pair of escaped brackets. */
export const mathSyntax: Extension = {
  text: {
    ["$".charCodeAt(0)]: delimited("$", "$", isDollarMath),
    ["\\".charCodeAt(0)]: [
      delimited("\\(", "\\)", (tex) => /\S/.test(tex)),
      delimited("\\[", "\\]", (tex) => /^\s|[\\^=]/.test(tex)),
    ],
  },
};

export const mathTree: TreeExtension = {
  enter: {
    tex() {
      this.buffer();
    },
  },
  exit: {
    tex(token) {
      this.resume();
      const source = this.sliceSerialize(token);
      const value = source.startsWith("$") ? source.slice(1, -1) : source.slice(2, -2);
      const className = [source.startsWith("\\[") ? "language-math" : "math-in-text"];
      this.enter({ type: "inlineCode", value, data: { hProperties: { className } } }, token);
      this.exit(token);
    },
  },
};
