import { focusOn } from "../state/navigation";

/** Returns a function that gives the focus back to what has it now, or to the list if that is gone. */
export function rememberFocus(): () => void {
  const element = document.activeElement;
  return () => {
    const remains = element instanceof HTMLElement && element.isConnected && element !== document.body;
    if (remains) element.focus({ preventScroll: true });
    else focusOn("list");
  };
}
