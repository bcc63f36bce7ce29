import { FolderSearch, HardDrive, type LucideIcon, Puzzle, SlidersHorizontal, Sparkles } from "lucide-react";
import type { ComponentType } from "react";
import type { en } from "../i18n/en";
import { GeneralPane } from "./general/GeneralPane";
import { ModelsPane } from "./models/ModelsPane";
import { PluginsPane } from "./plugins/PluginsPane";
import { SourcesPane } from "./sources/SourcesPane";
import { StoragePane } from "./storage/StoragePane";

/** Also the key of the pane's label. */
export type PaneId = keyof typeof en.pane;

export const PANES: { id: PaneId; icon: LucideIcon; Content: ComponentType }[] = [
  { id: "general", icon: SlidersHorizontal, Content: GeneralPane },
  { id: "sources", icon: FolderSearch, Content: SourcesPane },
  { id: "storage", icon: HardDrive, Content: StoragePane },
  { id: "models", icon: Sparkles, Content: ModelsPane },
  { id: "plugins", icon: Puzzle, Content: PluginsPane },
];
