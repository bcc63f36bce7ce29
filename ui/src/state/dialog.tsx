import { Fragment, type ReactNode } from "react";
import { create } from "zustand";
import { rememberFocus } from "../components/focus";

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

/** Unless another dialog has taken its place. */
export function returnFocusAfterDialog() {
  const { dialog, returnFocus } = useDialog.getState();
  if (!dialog) returnFocus?.();
}
