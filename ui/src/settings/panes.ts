import { FolderSearch, HardDrive, type LucideIcon, Puzzle, SlidersHorizontal, Sparkles } from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { en } from "../i18n/en";

/** Also the key of the pane's label. */
export type PaneId = keyof typeof en.pane;

export const PANES: { id: PaneId; icon: LucideIcon; Content: ComponentType }[] = [
  { id: "general", icon: SlidersHorizontal, Content: lazy(() => import("./general/GeneralPane")) },
  { id: "sources", icon: FolderSearch, Content: lazy(() => import("./sources/SourcesPane")) },
  { id: "storage", icon: HardDrive, Content: lazy(() => import("./storage/StoragePane")) },
  { id: "models", icon: Sparkles, Content: lazy(() => import("./models/ModelsPane")) },
  { id: "plugins", icon: Puzzle, Content: lazy(() => import("./plugins/PluginsPane")) },
];
