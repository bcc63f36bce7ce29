import { t } from "i18next";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { Fragment, type ReactNode } from "react";
import { create } from "zustand";
import { Button, IconButton } from "./Button";
import { rememberFocus } from "./focus";
import { isComposing } from "./keyboard";

const useDialog = create<{ dialog?: ReactNode; serial: number; returnFocus?: () => void }>(() => ({ serial: 0 }));

/** Shows one dialog, in place of any other. */
export function openDialog(dialog: ReactNode) {
  useDialog.setState((open) => ({
    dialog,
    serial: open.serial + 1,
    returnFocus: open.dialog ? open.returnFocus : rememberFocus(),
  }));
}

export function closeDialog() {
  useDialog.setState({ dialog: undefined });
}

/** Runs `next` once the focus is back, so that whatever it opens takes the focus from there. */
export function closeDialogThen(next: () => unknown) {
  const { returnFocus } = useDialog.getState();
  useDialog.setState({
    dialog: undefined,
    returnFocus() {
      returnFocus?.();
      next();
    },
  });
}

export function DialogHost() {
  const { dialog, serial } = useDialog();
  return <Fragment key={serial}>{dialog}</Fragment>;
}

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
            const { dialog, returnFocus } = useDialog.getState();
            if (!dialog) returnFocus?.();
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
