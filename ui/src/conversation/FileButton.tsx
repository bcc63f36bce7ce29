import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { FileSearch } from "lucide-react";
import { queries } from "../api/queries";
import { Button, IconButton } from "../components/Button";
import { searchForFile } from "../search/controls";
import { useReading } from "./reading";

export function FileButton({ path, isCompact }: { path: string; isCompact?: boolean }) {
  const { data: summary } = useQuery(queries.summary(useReading().session));
  const shared = { "data-action": "searchForFile", onClick: () => searchForFile(path, summary) };
  if (isCompact) return <IconButton icon={FileSearch} label={t("reading.touched")} {...shared} />;
  return (
    <Button tone="link" {...shared}>
      {t("reading.touched")}
    </Button>
  );
}
