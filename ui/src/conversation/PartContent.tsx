import { useInfiniteQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { InlineError } from "../components/EmptyState";
import { formatBytes } from "../i18n/format";
import { asProse } from "../text/display";
import { Markdown } from "../text/Markdown";
import { STEP } from "../text/parse";
import { Terminal } from "../text/Terminal";
import { contentKey, readPiece } from "./content";
import { More } from "./More";
import { Picture } from "./Picture";
import { isMatched, useMatchHighlight, useReading } from "./reading";
import type { Piece } from "./rows";

type Look = "markdown" | "plain" | "output";

/** What is loaded ahead of a match that lies past the first step. */
const LEAD = 600;

/** One part in full, however long. */
export function PartContent({ piece, look }: { piece: Piece; look: Look }) {
  const { match } = useReading();
  const { kind, content, bytes } = piece.part;
  if (kind === "image") return <Picture piece={piece} />;
  if (!content && bytes <= STEP) return <ShortText piece={piece} look={look} />;
  const offset = match && isMatched(piece, match) ? match.place.offset : 0;
  return <LongText piece={piece} look={look} start={offset < STEP - LEAD ? 0 : offset - LEAD} />;
}

/** Output has a scrollbar of its own, which the keyboard has to reach. */
function boxProps(look: Look) {
  return { className: `selectable ${look === "markdown" ? "" : look}`, tabIndex: look === "output" ? 0 : undefined };
}

function ShortText({ piece, look }: { piece: Piece; look: Look }) {
  const box = useRef<HTMLDivElement>(null);
  useMatchHighlight(box, piece, 0);
  const { text, tree } = piece.part;
  return (
    <div ref={box} {...boxProps(look)}>
      {look === "markdown" ? <Markdown text={text} tree={tree} /> : show(text, look)}
    </div>
  );
}

function show(text: string, look: Look, key?: number): ReactNode {
  return look === "plain" ? asProse(text) : <Terminal key={key} text={text} />;
}

interface LongTextProps {
  piece: Piece;
  look: Look;
  start: number;
}

function LongText({ piece, look, start }: LongTextProps) {
  const box = useRef<HTMLDivElement>(null);
  const { session } = useReading();
  const read = useInfiniteQuery({
    queryKey: [...contentKey(session, piece), start],
    queryFn: ({ pageParam }) => readPiece(session, piece, pageParam.offset, pageParam.limit),
    initialPageParam: { offset: start, limit: STEP },
    getNextPageParam: ({ nextOffset }) => (nextOffset === null ? null : { offset: nextOffset, limit: STEP }),
    getPreviousPageParam: ({ offset }) =>
      offset === 0 ? null : { offset: Math.max(0, offset - STEP), limit: Math.min(offset, STEP) },
    staleTime: "static",
    gcTime: 20_000,
  });
  const pages = read.data?.pages ?? [];
  const earlier = pages[0]?.offset ?? 0;
  useMatchHighlight(box, piece, earlier);
  const next = pages.at(-1)?.nextOffset;
  const error = read.error && <InlineError error={read.error} retry={read.refetch} />;

  // Text put in front must not move what the user is reading.
  const fromBottom = useRef<{ earlier: number; distance: number }>(null);
  const showEarlier = () => {
    fromBottom.current = box.current && { earlier, distance: box.current.scrollHeight - box.current.scrollTop };
    void read.fetchPreviousPage({ cancelRefetch: false });
  };
  useLayoutEffect(() => {
    if (!box.current || !fromBottom.current || fromBottom.current.earlier === earlier) return;
    box.current.scrollTop = box.current.scrollHeight - fromBottom.current.distance;
    fromBottom.current = null;
  }, [earlier]);

  const shown = pages.length === 0 && start === 0 ? [{ offset: 0, text: piece.part.text.slice(0, 4096) }] : pages;
  // A piece can end inside a block of Markdown.
  const whole = look === "markdown" && <Markdown text={shown.map((page) => page.text).join("")} />;
  return (
    <div ref={box} {...boxProps(look)}>
      {earlier > 0 && <More onClick={showEarlier} label={t("history.earlier", { size: formatBytes(earlier) })} />}
      {/* WebKit paints no highlight on bare text that has a block, such as a button, beside it. */}
      {whole || <span>{shown.map((page) => show(page.text, look, page.offset))}</span>}
      {next != null && (
        <More
          onClick={() => read.fetchNextPage({ cancelRefetch: false })}
          label={t("history.later", { size: formatBytes(piece.part.bytes - next) })}
        />
      )}
      {error}
    </div>
  );
}
