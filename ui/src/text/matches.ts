const MAX_MATCHES = 500;
const STARTS_LINE = /^(p|h\d|li|th|td|pre|br)$/;

/**
 * Where `terms` occur under `root`, also across the elements that Markdown and colouring split text into. The first
 * `skip` are passed over, but never the last.
 */
export function findMatches(root: Node, terms: string[], skip = 0): Range[] {
  const literals = terms.filter(Boolean).sort((a, b) => b.length - a.length);
  if (literals.length === 0) return [];
  const source = literals.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"));

  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Element && text && STARTS_LINE.test(node.localName)) text += "\n";
    if (node instanceof Element || node.parentElement?.localName === "button") continue;
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }

  const found = [...text.matchAll(new RegExp(source.join("|"), "giu"))];
  const from = Math.min(skip, found.length - 1);
  let cursor = 0;
  const pointAt = (character: number, past: number): [Node, number] => {
    while ((nodes[cursor + 1]?.start ?? text.length) <= character) cursor++;
    const { node, start } = nodes[cursor] as (typeof nodes)[number];
    return [node, Math.min(character + past - start, node.nodeValue?.length ?? 0)];
  };
  return found.slice(from, from + MAX_MATCHES).map(({ index, 0: matched }) => {
    const range = new Range();
    range.setStart(...pointAt(index, 0));
    range.setEnd(...pointAt(index + matched.length - 1, 1));
    return range;
  });
}

/** Keeps a highlight up to date as `root` changes, without touching its DOM. Returns the function that stops it. */
function keepHighlighted(name: string, priority: number, root: Element, find: () => Range[]): () => void {
  const highlight = Object.assign(new Highlight(), { priority });
  const paint = () => {
    highlight.clear();
    for (const range of find()) highlight.add(range);
  };
  CSS.highlights.set(name, highlight);
  const observer = new MutationObserver(paint);
  observer.observe(root, { childList: true, characterData: true, subtree: true });
  paint();
  return () => {
    observer.disconnect();
    highlight.clear();
    if (CSS.highlights.get(name) === highlight) CSS.highlights.delete(name);
  };
}

/** Highlights `terms` under `root`, or only their `nth` occurrence. */
export function highlightMatches(root: Element, terms: string[], onFound: (first: Range) => void, nth?: number) {
  return keepHighlighted("match", 1, root, () => {
    const ranges = findMatches(root, terms, nth);
    if (ranges[0]) onFound(ranges[0]);
    return nth === undefined ? ranges : ranges.slice(0, 1);
  });
}

/** Highlights `text` in all the messages that are rendered under `root`. */
export function highlightEvery(root: Element, text: string) {
  const find = () => [...root.querySelectorAll(".selectable")].flatMap((part) => findMatches(part, [text]));
  return keepHighlighted("found", 0, root, find);
}
