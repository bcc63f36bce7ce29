import { t } from "i18next";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { closeDialog, returnFocusAfterDialog } from "../state/dialog";
import { Button, IconButton } from "./Button";
import { isComposing } from "./keyboard";

interface DialogProps {
  title: string;
  description: string;
  role?: "dialog" | "alertdialog";
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, description, role = "dialog", wide, children }: DialogProps) {
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          className="dialog"
          role={role}
          data-wide={wide}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            returnFocusAfterDialog();
          }}
        >
          <Radix.Title>{title}</Radix.Title>
          <Radix.Description className="muted">{description}</Radix.Description>
          {children}
          <IconButton icon={X} label={t("common.close")} onClick={closeDialog} data-dismiss />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Closing does not stop work that `isBusy`, so the button then does not claim to cancel. */
export function DialogButtons({ isBusy, children }: { isBusy?: boolean; children: ReactNode }) {
  return (
    <footer className="dialog-buttons">
      <Button onClick={closeDialog}>{t(isBusy ? "common.close" : "common.cancel")}</Button>
      {children}
    </footer>
  );
}

interface ConfirmDialogProps {
  title: string;
  description: string;
  /** What the action applies to. */
  subject?: string;
  confirm: string;
  /** It cannot be undone, so the focus starts on Cancel. */
  danger?: boolean;
  onConfirm: () => void;
}

export function ConfirmDialog({ subject, confirm, danger, onConfirm, ...text }: ConfirmDialogProps) {
  const accept = () => {
    closeDialog();
    onConfirm();
  };
  return (
    <Dialog role="alertdialog" {...text}>
      {subject && <p className="dialog-subject truncate">{subject}</p>}
      <DialogButtons>
        <Button tone={danger ? "danger" : "primary"} autoFocus={!danger} onClick={accept}>
          {confirm}
        </Button>
      </DialogButtons>
    </Dialog>
  );
}
