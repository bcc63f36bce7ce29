import { focusOn, landmarks } from "../state/navigation";

/** Returns a function that gives the focus back to what has it now, or to the list if that is gone. */
export function rememberFocus(): () => void {
  const element = document.activeElement;
  return () => {
    const remains = element instanceof HTMLElement && element.isConnected && element !== document.body;
    if (remains) element.focus({ preventScroll: true });
    else focusOn("list");
  };
}

const PATIENCE_MS = 5000;
let waiting: AbortController | undefined;

/** Focuses a landmark that may still be loading, unless the user acts first. */
export function focusWhenShown(landmark: keyof typeof landmarks) {
  waiting?.abort();
  const wait = new AbortController();
  waiting = wait;
  const attempt = () => {
    if (wait.signal.aborted || !document.getElementById(landmarks[landmark])) return;
    wait.abort();
    focusOn(landmark);
  };
  const observer = new MutationObserver(attempt);
  wait.signal.addEventListener("abort", () => observer.disconnect());
  // Only after the render that is due, which may replace the element that is there now.
  setTimeout(() => {
    if (wait.signal.aborted) return;
    observer.observe(document.body, { childList: true, subtree: true });
    for (const type of ["focusin", "pointerdown"]) addEventListener(type, () => wait.abort(), { signal: wait.signal });
    attempt();
  });
  setTimeout(() => wait.abort(), PATIENCE_MS);
}
