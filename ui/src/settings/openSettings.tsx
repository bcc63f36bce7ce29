import { create } from "zustand";
import { Settings } from "../deferred";
import { openDialog } from "../state/dialog";
import type { PaneId } from "./panes";

/** Kept outside the dialog, which comes back on the same pane. */
export const usePane = create<{ pane?: PaneId }>(() => ({}));

/** Opens Settings at `pane`, or where it was left. */
export function openSettings(pane?: PaneId) {
  if (pane) usePane.setState({ pane });
  openDialog(<Settings />);
}
