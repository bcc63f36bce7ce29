import { commands, type Markup, type MessageView, type PartView } from "../bindings";
import { isQuickToRender } from "./tree";

/** `null` if the text has to stay plain. */
export type Tree = Markup[] | null;

export type ParsedPart = PartView & { tree?: Tree };

/** The most bytes that are laid out at once. */
export const STEP = 64 * 1024;

export async function parseMarkdown(texts: string[]): Promise<Tree[]> {
  const trees = await commands.parseMarkdown(texts);
  return trees.map((tree) => (tree && isQuickToRender(tree) ? tree : null));
}

/** Gives the replies their trees, so that a row is formatted from its first paint. */
export async function parseReplies(messages: MessageView[]) {
  const parts: ParsedPart[] = messages
    .flatMap(({ kind, parts }) => (kind === "reply" ? parts : []))
    .filter(({ kind, content, bytes }) => kind === "text" && !content && bytes <= STEP);
  if (parts.length === 0) return;
  // Each row then asks for itself.
  const trees = await parseMarkdown(parts.map((part) => part.text)).catch(() => []);
  parts.forEach((part, index) => {
    part.tree = trees[index];
  });
}
