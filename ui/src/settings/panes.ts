import { type LucideIcon, Puzzle, Sparkles } from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { en } from "../i18n/en";

/** Also the key of the pane's label. */
export type PaneId = keyof typeof en.pane;

export const PANES: { id: PaneId; icon: LucideIcon; Content: ComponentType }[] = [
  { id: "models", icon: Sparkles, Content: lazy(() => import("./models/ModelsPane")) },
  { id: "plugins", icon: Puzzle, Content: lazy(() => import("./plugins/PluginsPane")) },
];
