import "./handback.css";

import { t } from "i18next";
import { FolderX, ShieldCheck } from "lucide-react";
import type { SessionSummary } from "../bindings";
import { Button } from "../components/Button";
import { ContinueDialog, PutBackDialog } from "../deferred";
import { AGENT_NAMES } from "../i18n/agents";
import { openDialog } from "../state/dialog";
import { useMissingFolder } from "./queries";

/** On a workspace whose folder is gone. */
export function MissingFolderMark({ workspaceId }: { workspaceId: string }) {
  return (
    useMissingFolder(workspaceId) && (
      <span className="missing-folder" role="img" aria-label={t("relink.mark")} title={t("relink.mark")}>
        <FolderX />
      </span>
    )
  );
}

/** On a conversation that its agent no longer has. */
export function KeptMark({ session: { sourceMissing, agent } }: { session: SessionSummary }) {
  if (!sourceMissing) return null;
  const label = t("session.sourceMissing", { agent: AGENT_NAMES[agent] });
  return (
    <span className="kept-mark" role="img" aria-label={label} title={label}>
      <ShieldCheck />
    </span>
  );
}

/** The way back to an agent for such a conversation. */
export function WayBack({ session }: { session: SessionSummary }) {
  const Way = session.canPutBack ? PutBackDialog : ContinueDialog;
  return (
    <Button tone="link" onClick={() => openDialog(<Way session={session} />)}>
      {t(session.canPutBack ? "action.putBack" : "action.continueIn")}
    </Button>
  );
}
