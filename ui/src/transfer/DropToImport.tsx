import "./transfer.css";

import { listen, TauriEvent } from "@tauri-apps/api/event";
import { t } from "i18next";
import { Import } from "lucide-react";
import { useEffect, useState } from "react";
import { EmptyState } from "../components/EmptyState";
import { ImportDialog } from "../deferred";
import { openDialog } from "../state/dialog";

type Dragged = { paths: string[] };

/** Takes files and folders dropped anywhere on the window. Nothing is imported before the dialog is confirmed. */
export function DropToImport() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = [
      listen<Dragged>(TauriEvent.DRAG_ENTER, ({ payload }) => setOver(payload.paths.length > 0)),
      listen(TauriEvent.DRAG_LEAVE, () => setOver(false)),
      listen<Dragged>(TauriEvent.DRAG_DROP, ({ payload: { paths } }) => {
        setOver(false);
        if (paths.length > 0) openDialog(<ImportDialog paths={paths} />);
      }),
    ];
    return () => {
      for (const listener of listening) void listener.then((stop) => stop());
    };
  }, []);
  return (
    isOver && (
      <div className="drop-to-import">
        <EmptyState icon={Import} title={t("import.drop")} hint={t("import.hint")} />
      </div>
    )
  );
}
