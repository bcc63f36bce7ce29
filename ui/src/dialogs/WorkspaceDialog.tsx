import { t } from "i18next";
import { useId, useState } from "react";
import { attempt } from "../actions/operations";
import { commands, type Workspace } from "../bindings";
import { Button } from "../components/Button";
import { Dialog, DialogButtons } from "../components/Dialog";
import { TextField } from "../components/TextField";
import { workspaceName } from "../i18n/format";
import { closeDialog } from "../state/dialog";
import { asLiteral } from "../text/display";

/** Renames `workspace`, or creates a new one. After a failure it stays open with what was typed. */
export function WorkspaceDialog({ workspace }: { workspace?: Workspace }) {
  const [name, setName] = useState(workspace ? workspaceName(workspace) : "");
  const [root, setRoot] = useState("");
  const [isSaving, setSaving] = useState(false);
  const id = useId();
  const canSave = name.trim() !== "" && !isSaving;

  const save = async () => {
    if (!canSave) return;
    setSaving(true);
    const saved = await attempt<unknown>(
      workspace
        ? commands.renameWorkspace({ workspaceId: workspace.workspaceId, name })
        : commands.createWorkspace({ name, root: root.trim() || null }),
    );
    if (saved) closeDialog();
    else setSaving(false);
  };

  return (
    <Dialog
      title={t(workspace ? "workspace.rename" : "workspace.new")}
      description={workspace ? asLiteral(workspace.root ?? "") : t("workspace.folderHint")}
    >
      <label htmlFor={`${id}-name`}>
        {t("workspace.name")}
        <TextField id={`${id}-name`} value={name} onText={setName} onKeys={{ Enter: save }} />
      </label>
      {!workspace && (
        <label htmlFor={`${id}-root`}>
          {t("workspace.folder")}
          <TextField id={`${id}-root`} value={root} onText={setRoot} onKeys={{ Enter: save }} />
        </label>
      )}
      <DialogButtons>
        <Button tone="primary" aria-disabled={!canSave} onClick={save}>
          {t(workspace ? "workspace.save" : "workspace.create")}
        </Button>
      </DialogButtons>
    </Dialog>
  );
}
