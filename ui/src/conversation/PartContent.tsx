import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../components/Button";
import { InlineError } from "../components/EmptyState";
import { formatBytes } from "../i18n/format";
import { Markdown } from "../text/Markdown";
import { highlightMatches } from "../text/matches";
import { Terminal } from "../text/Terminal";
import { contentKey, readPiece } from "./content";
import { isMatched, useReading } from "./reading";
import type { Piece } from "./rows";

type Look = "markdown" | "plain" | "output";

/** The most bytes that are laid out at once. */
const STEP = 64 * 1024;
/** What is loaded ahead of a match that lies past the first step. */
const LEAD = 600;
const EAGER_IMAGE_BYTES = 4e6;

/** One part in full, however long. */
export function PartContent({ piece, look }: { piece: Piece; look: Look }) {
  const { match, revealMatch } = useReading();
  const matched = isMatched(piece, match) ? match : undefined;
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (matched && element.current) return highlightMatches(element.current, matched.terms, revealMatch);
  }, [matched, revealMatch]);

  const { kind, text, content, bytes } = piece.part;
  if (kind === "image") return <Picture piece={piece} />;
  const offset = matched?.place.offset ?? 0;
  return (
    <div ref={element} className={`selectable ${look === "markdown" ? "" : look}`}>
      {content || bytes > STEP ? (
        <LongText piece={piece} look={look} start={offset < STEP - LEAD ? 0 : offset - LEAD} />
      ) : (
        show(text, look)
      )}
    </div>
  );
}

function show(text: string, look: Look, key?: number): ReactNode {
  if (look === "plain") return text;
  return look === "markdown" ? <Markdown key={key} text={text} /> : <Terminal key={key} text={text} />;
}

function LongText({ piece, look, start }: { piece: Piece; look: Look; start: number }) {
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
  const next = pages.at(-1)?.nextOffset;
  const error = read.error && <InlineError error={read.error} retry={read.refetch} />;

  const shown = pages.length === 0 && start === 0 ? [{ offset: 0, text: piece.part.text.slice(0, 4096) }] : pages;
  // A piece can end inside a block of Markdown.
  const whole = look === "markdown" && <Markdown text={shown.map((page) => page.text).join("")} />;
  return (
    <>
      {earlier > 0 && (
        <More onClick={read.fetchPreviousPage} label={t("history.earlier", { size: formatBytes(earlier) })} />
      )}
      {whole || shown.map((page) => show(page.text, look, page.offset))}
      {next != null && (
        <More onClick={read.fetchNextPage} label={t("history.later", { size: formatBytes(piece.part.bytes - next) })} />
      )}
      {error}
    </>
  );
}

function More({ label, onClick }: { label: string; onClick: (options: { cancelRefetch: false }) => unknown }) {
  return (
    <div className="more">
      <Button tone="link" onClick={() => onClick({ cancelRefetch: false })}>
        {label}
      </Button>
    </div>
  );
}

function Picture({ piece }: { piece: Piece }) {
  const { session } = useReading();
  const { name, bytes, content } = piece.part;
  const [isWanted, setWanted] = useState(bytes <= EAGER_IMAGE_BYTES);
  const [isBroken, setBroken] = useState(!content || !/^image\/[\w.+-]+$/.test(name ?? ""));
  const { data, error, refetch } = useQuery({
    queryKey: contentKey(session, piece),
    queryFn: async () => {
      let url = `data:${name};base64,`;
      for (let offset: number | null = 0; offset !== null; ) {
        const read = await readPiece(session, piece, offset, 1024 * 1024);
        url += read.text;
        offset = read.nextOffset;
      }
      return url;
    },
    enabled: isWanted && !isBroken,
    staleTime: "static",
    gcTime: 10_000,
  });
  if (isBroken) return <p className="muted">{t("history.badImage")}</p>;
  if (!isWanted)
    return <More onClick={() => setWanted(true)} label={t("history.showImage", { size: formatBytes(bytes * 0.75) })} />;
  if (error) return <InlineError error={error} retry={refetch} />;
  return data ? (
    <img className="picture" src={data} alt={t("part.image")} draggable={false} onError={() => setBroken(true)} />
  ) : (
    <div className="picture" />
  );
}
