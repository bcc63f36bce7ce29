import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Settings2, TriangleAlert } from "lucide-react";
import { ActionButtons, MenuButton } from "../actions/ActionButtons";
import { queries } from "../api/queries";
import type { Progress, SyncStatus } from "../bindings";
import { Button } from "../components/Button";
import { ProblemsDialog } from "../deferred";
import { openDialog } from "../state/dialog";

function describe(status?: SyncStatus): [text: string, progress?: Progress] {
  if (!status?.scanned) return [t("sync.scanning")];
  // One growing conversation is read many times a minute, which is not worth a flicker.
  if (status.reading && status.reading.total > 1) return [t("sync.reading", { ...status.reading }), status.reading];
  const { indexing } = status;
  if (indexing) return [t("sync.indexing", { share: indexing.done / indexing.total }), indexing];
  return [t("sync.idle")];
}

export function StatusBar() {
  const { data: status } = useQuery(queries.syncStatus());
  const [text, progress] = describe(status);
  return (
    <footer className="status-bar muted">
      {progress && <progress value={progress.done} max={progress.total} aria-label={text} />}
      <span className="truncate grow">{text}</span>
      {!!status?.problems && (
        <Button tone="link" onClick={() => openDialog(<ProblemsDialog />)}>
          <TriangleAlert />
          {t("problems.count", { count: status.problems })}
        </Button>
      )}
      <ActionButtons ids={["palette", "overview"]} context={{}} />
      <MenuButton icon={Settings2} label={t("sidebar.settings")} groups={["theme", "language"]} />
      <ActionButtons ids={["settings"]} context={{}} />
    </footer>
  );
}
