import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { Folder, FolderPlus } from "lucide-react";
import { useId, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { queries } from "../api/queries";
import type { Workspace } from "../bindings";
import { ErrorState } from "../components/EmptyState";
import { TextField } from "../components/TextField";
import { isolate, workspaceName } from "../i18n/format";
import { asLiteral } from "../text/display";

interface WorkspacePickerProps {
  /** The id of a workspace that is no choice. */
  except?: string;
  onPick: (workspace: Workspace) => void;
  /** Offers to make a workspace of the typed name. */
  onCreate?: (name: string) => void;
}

export function WorkspacePicker({ except, onPick, onCreate }: WorkspacePickerProps) {
  const { data: workspaces, error, refetch } = useQuery(queries.workspaces("all"));
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const list = useRef<VListHandle>(null);
  const id = useId();

  const name = text.trim();
  const wanted = name.toLowerCase();
  const nameOf = (workspace: Workspace) => workspaceName(workspace).toLowerCase();
  const options = (workspaces ?? [])
    .filter((workspace) => workspace.workspaceId !== except && nameOf(workspace).includes(wanted))
    .sort((a, b) => Number(nameOf(b) === wanted) - Number(nameOf(a) === wanted))
    .map((it) => ({
      key: it.workspaceId,
      icon: Folder,
      label: workspaceName(it),
      root: it.root,
      pick: () => onPick(it),
    }));
  if (onCreate && name && workspaces?.every((workspace) => nameOf(workspace) !== wanted)) {
    const label = t("workspace.createNamed", { name: isolate(name) });
    options.push({ key: "new", icon: FolderPlus, label, root: null, pick: () => onCreate(name) });
  }

  const activate = (index: number) => {
    const wrapped = (index + options.length) % options.length || 0;
    setActive(wrapped);
    list.current?.scrollToIndex(wrapped, { align: "nearest" });
  };
  const label = t(onCreate ? "workspace.findOrCreate" : "workspace.find");

  if (error) return <ErrorState error={error} retry={refetch} />;
  return (
    <>
      <TextField
        role="combobox"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={options[active] && `${id}-${active}`}
        aria-label={label}
        placeholder={label}
        value={text}
        onText={(typed) => {
          setText(typed);
          activate(0);
        }}
        onKeys={{
          ArrowDown: () => activate(active + 1),
          ArrowUp: () => activate(active - 1),
          Enter: () => options[active]?.pick(),
        }}
      />
      <div className="picker">
        {workspaces && options.length === 0 && <p className="empty-state muted">{t("workspace.noMatch")}</p>}
        <VList ref={list} id={id} role="listbox" aria-label={label} tabIndex={-1} data={options} itemSize={28}>
          {(option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: The combobox above has the keyboard.
            <div
              key={option.key}
              id={`${id}-${index}`}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onPointerMove={() => setActive(index)}
              onClick={option.pick}
            >
              <option.icon />
              <span className="truncate">{option.label}</span>
              <span className="truncate muted grow">{asLiteral(option.root ?? "")}</span>
            </div>
          )}
        </VList>
      </div>
    </>
  );
}
