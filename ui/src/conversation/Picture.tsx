import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { useState } from "react";
import { InlineError } from "../components/EmptyState";
import { formatBytes } from "../i18n/format";
import { contentKey, readWhole } from "./content";
import { More } from "./More";
import { useReading } from "./reading";
import type { Piece } from "./rows";

const EAGER_IMAGE_BYTES = 4e6;
/** Twice an 8K screen. A small file can hold far more, and would take gigabytes to show. */
const MAX_PIXELS = 66e6;
/** An SVG is drawn on the window's own thread, for as long as it likes. */
const BITMAP_TYPE = /^image\/[\w.-]+$/;

/** Loading an image gives its size without decoding it. */
function isShowable(src: string): Promise<boolean> {
  return new Promise((resolve) => {
    const image = Object.assign(new Image(), { src });
    image.onload = () => resolve(image.naturalWidth * image.naturalHeight <= MAX_PIXELS);
    image.onerror = () => resolve(false);
  });
}

export function Picture({ piece }: { piece: Piece }) {
  const { session } = useReading();
  const { name, bytes, content } = piece.part;
  const [isWanted, setWanted] = useState(bytes <= EAGER_IMAGE_BYTES);
  const isBitmap = !!content && BITMAP_TYPE.test(name ?? "");
  const { data, error, refetch } = useQuery({
    queryKey: contentKey(session, piece),
    queryFn: async () => {
      const src = `data:${name};base64,${await readWhole(session, piece)}`;
      return (await isShowable(src)) ? src : null;
    },
    enabled: isWanted && isBitmap,
    staleTime: "static",
    gcTime: 10_000,
  });
  if (!isBitmap || data === null) return <p className="muted">{t("history.badImage")}</p>;
  if (!isWanted)
    return <More onClick={() => setWanted(true)} label={t("history.showImage", { size: formatBytes(bytes * 0.75) })} />;
  if (error) return <InlineError error={error} retry={refetch} />;
  return data ? (
    <img className="picture" src={data} alt={t("part.image")} draggable={false} decoding="async" />
  ) : (
    <div className="picture" />
  );
}
