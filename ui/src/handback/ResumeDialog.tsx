import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { errorMessage } from "../api/errors";
import { commands, type SessionSummary } from "../bindings";
import { Button } from "../components/Button";
import { Dialog, DialogButtons } from "../components/Dialog";
import { LoadingState } from "../components/EmptyState";
import { AGENT_NAMES } from "../i18n/agents";
import { isolate, sessionTitle } from "../i18n/format";
import { openDialog } from "../state/dialog";
import { Command } from "./Command";
import { ContinueDialog } from "./ContinueDialog";
import { PutBackDialog } from "./PutBackDialog";
import { lookup, useMissingFolder } from "./queries";
import { RelinkDialog } from "./RelinkDialog";

export function ResumeDialog({ session }: { session: SessionSummary }) {
  const { target } = session;
  const { data, error } = useQuery(lookup("resume", commands.resumeCommand, { target }));
  return (
    <Dialog title={t("resume.title", { agent: AGENT_NAMES[session.agent] })} description={sessionTitle(session)} wide>
      {error ? (
        <Obstacle session={session} error={error} />
      ) : data ? (
        <Command command={data.command} target={target} />
      ) : (
        <LoadingState />
      )}
    </Dialog>
  );
}

/** Why there is no command, and the way to one. */
function Obstacle({ session, error }: { session: SessionSummary; error: unknown }) {
  const missing = useMissingFolder(session.workspaceId);
  const resume = () => openDialog(<ResumeDialog session={{ ...session, sourceMissing: false, canPutBack: false }} />);
  const isFolderGone = missing && session.sourcePath && !session.sourceMissing;

  let why = errorMessage(error);
  if (session.sourceMissing) why = t("session.sourceMissing", { agent: AGENT_NAMES[session.agent] });
  else if (!session.sourcePath) why = t("resume.onlyHere");
  else if (isFolderGone) why = t("resume.folderGone", { folder: isolate(missing.root) });

  return (
    <>
      <p role="alert">{why}</p>
      <DialogButtons>
        <Button onClick={() => openDialog(<ContinueDialog session={session} />)}>{t("action.continueIn")}</Button>
        {session.canPutBack && (
          <Button
            tone="primary"
            autoFocus
            onClick={() => openDialog(<PutBackDialog session={session} next={resume} />)}
          >
            {t("action.putBack")}
          </Button>
        )}
        {isFolderGone && (
          <Button tone="primary" autoFocus onClick={() => openDialog(<RelinkDialog {...missing} next={resume} />)}>
            {t("action.relink")}
          </Button>
        )}
      </DialogButtons>
    </>
  );
}
