import "./handback.css";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Folder } from "lucide-react";
import { useState } from "react";
import { announce } from "../actions/operations";
import { commands, type RelinkPlan } from "../bindings";
import { Dialog, DialogButtons } from "../components/Dialog";
import { Checkbox, Refusal, Submit } from "../forms/controls";
import { PathField } from "../forms/PathField";
import { FailureListing, Listing } from "../forms/Plan";
import { useTask } from "../forms/useTask";
import { isolate } from "../i18n/format";
import { closeDialog } from "../state/dialog";
import { asLiteral } from "../text/display";
import { lookup, useMissingFolder } from "./queries";

interface RelinkDialogProps {
  workspaceId: string;
  root: string | null;
  /** Follows once the workspace has its new folder. */
  next?: () => void;
}

export function RelinkDialog({ workspaceId, root: old, next = closeDialog }: RelinkDialogProps) {
  const isGone = !!useMissingFolder(workspaceId);
  const suggested = useQuery(lookup("suggestions", commands.suggestFolders, { workspaceId }));
  const suggestions = suggested.data?.folders.filter((folder) => folder !== old);
  const claude = useQuery(
    lookup("claude", commands.listSessions, { workspaceId, agent: "claude-code", lifecycle: "all", limit: 1 }),
  );
  const [chosen, setChosen] = useState<string>();
  const [moveFiles, setMoveFiles] = useState(false);
  const root = chosen ?? suggestions?.[0] ?? "";
  const params = { workspaceId, root, moveFiles };

  const preview = useQuery({
    ...lookup("relink", commands.previewRelink, params),
    enabled: root !== "",
    placeholderData: keepPreviousData,
  });
  const isPreviewed = preview.isSuccess && !preview.isPlaceholderData;
  const task = useTask(
    () => commands.relinkWorkspace(params),
    (report, isOpen) => {
      announce("relink", report, asLiteral(root));
      if (isOpen) next();
    },
  );

  return (
    <Dialog
      title={t("relink.title")}
      description={isGone && old ? t("relink.gone", { folder: isolate(old) }) : t("relink.hint")}
      wide
    >
      <div className="form">
        <PathField
          label={t("relink.folder")}
          value={root}
          pickers={["folder"]}
          onChange={setChosen}
          onEnter={() => isPreviewed && task.start()}
        />
        <div className="labelled suggestions">
          <p className="muted" role="status">
            {t(
              suggested.isPending
                ? "relink.looking"
                : suggestions?.length
                  ? "relink.suggestions"
                  : "relink.noSuggestion",
            )}
          </p>
          {suggestions?.map((folder) => (
            <button
              key={folder}
              type="button"
              className="menu-item"
              aria-pressed={folder === root}
              onClick={() => setChosen(folder)}
            >
              <Folder />
              <span className="truncate">{asLiteral(folder)}</span>
            </button>
          ))}
        </div>
        {!!claude.data?.sessions.length && (
          <Checkbox label={t("relink.move")} hint={t("relink.moveHint")} checked={moveFiles} onChange={setMoveFiles} />
        )}
        {root && preview.data && <Preview {...preview.data} />}
      </div>
      <Refusal error={preview.error ?? task.error} />
      <DialogButtons isBusy={task.isBusy}>
        <Submit blocked={!isPreviewed && t("relink.needsFolder")} isBusy={task.isBusy} onClick={task.start}>
          {t("relink.start")}
        </Submit>
      </DialogButtons>
    </Dialog>
  );
}

function Preview({ sessions, moves, failures }: RelinkPlan) {
  return (
    <>
      <p role="status">{t("relink.sessions", { count: sessions })}</p>
      <Listing title={t("relink.moves", { count: moves.length })} items={moves}>
        {({ from, to }) => (
          <>
            <code className="muted">{asLiteral(from)}</code>
            <code className="moved-to">{asLiteral(to)}</code>
          </>
        )}
      </Listing>
      <FailureListing failures={failures} />
    </>
  );
}
