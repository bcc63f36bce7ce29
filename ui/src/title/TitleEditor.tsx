import "./title.css";

import { t } from "i18next";
import { Popover } from "radix-ui";
import { useRef } from "react";
import { TextField } from "../components/TextField";
import { sessionTitle } from "../i18n/format";
import { cancelEditing, dismissConflict, leaveEditor, saveTitle, typeTitle, useEditing } from "./editing";

function focusField(field: HTMLInputElement | null) {
  field?.focus({ preventScroll: true });
  if (!useEditing.getState().edit?.isTouched) field?.select();
}

export function TitleEditor() {
  const edit = useEditing((state) => state.edit);
  const anchor = useRef<HTMLDivElement>(null);
  if (!edit) return null;
  const { text, conflict } = edit;
  return (
    <Popover.Root open={!!conflict}>
      <Popover.Anchor ref={anchor} className="title-editor" data-title-editor>
        <TextField
          ref={focusField}
          value={text}
          aria-label={t("title.label")}
          aria-invalid={!!conflict}
          placeholder={t("title.placeholder")}
          onText={typeTitle}
          onKeys={{ Enter: saveTitle, Escape: cancelEditing }}
          // Switching to another program blurs the field too, but leaves it the active element.
          onBlur={(event) => document.activeElement !== event.target && leaveEditor()}
        />
      </Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          className="popup title-conflict"
          data-title-editor
          align="start"
          sideOffset={6}
          collisionPadding={8}
          aria-label={t("title.conflict")}
          // Neither choice starts with the focus, so that a second Enter overwrites nothing.
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            (event.target as HTMLElement).focus();
          }}
          onEscapeKeyDown={(event) => {
            event.preventDefault();
            dismissConflict();
          }}
          onCloseAutoFocus={() => anchor.current?.querySelector("input")?.focus()}
        >
          <p role="alert">{t("title.conflict")}</p>
          <Choice label={t("title.mine")} title={text} onClick={saveTitle} />
          <Choice label={t("title.theirs")} title={conflict?.title ?? ""} onClick={cancelEditing} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Choice({ label, title, onClick }: { label: string; title: string; onClick: () => void }) {
  return (
    <button type="button" onClick={onClick}>
      <span className="muted">{label}</span>
      <bdi>{sessionTitle({ title })}</bdi>
    </button>
  );
}
