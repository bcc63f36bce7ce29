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

export function Picture({ piece }: { piece: Piece }) {
  const { session } = useReading();
  const { name, bytes, content } = piece.part;
  const [isWanted, setWanted] = useState(bytes <= EAGER_IMAGE_BYTES);
  const [isBroken, setBroken] = useState(!content || !/^image\/[\w.+-]+$/.test(name ?? ""));
  const { data, error, refetch } = useQuery({
    queryKey: contentKey(session, piece),
    queryFn: async () => `data:${name};base64,${await readWhole(session, piece)}`,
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
