const MAX_MATCHES = 500;

/** Where `terms` occur under `root`, also across the elements that Markdown and colouring split text into. */
export function findMatches(root: Node, terms: string[]): Range[] {
  const literals = terms.filter(Boolean).sort((a, b) => b.length - a.length);
  if (literals.length === 0) return [];
  const source = literals.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"));

  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: text.length });
    text += node.nodeValue;
  }

  const ranges: Range[] = [];
  for (const { index, 0: found } of text.matchAll(new RegExp(source.join("|"), "giu"))) {
    const end = index + found.length;
    const first = nodes.findLast(({ start }) => start <= index);
    const last = nodes.findLast(({ start }) => start < end);
    if (!first || !last || ranges.length === MAX_MATCHES) break;
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    ranges.push(range);
  }
  return ranges;
}

/** Keeps `terms` highlighted under `root` without touching its DOM. Returns the function that stops it. */
export function highlightMatches(root: Element, terms: string[], onFound: (first: Range) => void): () => void {
  const paint = () => {
    const ranges = findMatches(root, terms);
    CSS.highlights?.set("match", new Highlight(...ranges));
    if (ranges[0]) onFound(ranges[0]);
  };
  const observer = new MutationObserver(paint);
  observer.observe(root, { childList: true, characterData: true, subtree: true });
  paint();
  return () => {
    observer.disconnect();
    CSS.highlights?.delete("match");
  };
}
