import { queries, queryClient } from "../api/queries";
import { chordOf, isComposing } from "../components/keyboard";
import { useNavigation } from "../state/navigation";
import { isSelected, useSelection } from "../state/selection";
import { availableActions } from "./registry";
import { type Context, contextOfEntry, selectedSubject, subjectOf } from "./subject";

/** Keys act on the selection while the focus is in the sidebar, and otherwise on the open conversation. */
export function contextOfFocus(focused: Element): Context {
  if (focused.closest(".sidebar")) {
    const selection = useSelection.getState();
    const entry = selection.cursor?.entry;
    const sessions = selectedSubject();
    const isOnEntry = entry && (entry.session ? isSelected(selection, entry.key) : !sessions);
    return isOnEntry ? contextOfEntry(entry) : { sessions, place: "list" };
  }
  const { opened, page } = useNavigation.getState();
  const link = page ? undefined : opened?.link;
  const summary = link && queryClient.getQueryData(queries.summary(link).queryKey);
  return summary ? { sessions: subjectOf([summary]), place: "header" } : { place: "list" };
}

export function listenForShortcuts() {
  window.addEventListener("keydown", (event) => {
    const focused = document.activeElement ?? document.body;
    const isCovered = focused.closest("[role=dialog], [role=alertdialog], [role=menu]");
    if (event.defaultPrevented || isComposing(event) || isCovered) return;
    const chord = chordOf(event);
    const isTyping = focused.matches("input, textarea");
    const [action] = availableActions(
      contextOfFocus(focused),
      (it) => it.keys?.includes(chord) && (it.global || !isTyping),
    );
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action.run();
  });

  // The webview's own menu offers Back and Reload; it is only of use on text.
  window.addEventListener("contextmenu", (event) => {
    const isOnText = event.target instanceof HTMLInputElement || getSelection()?.isCollapsed === false;
    if (!isOnText) event.preventDefault();
  });
}
