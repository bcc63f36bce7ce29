import { getCurrentWindow } from "@tauri-apps/api/window";
import { ChartColumn, Command, Keyboard, LogOut, Scan, X, ZoomIn, ZoomOut } from "lucide-react";
import { commands } from "../bindings";
import { Palette, ShortcutSheet } from "../deferred";
import { openDialog } from "../state/dialog";
import { useNavigation } from "../state/navigation";
import { usePreferences } from "../state/preferences";
import type { Action } from "./action";
import { contextOfFocus } from "./shortcuts";

const ZOOMS = [0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

function zoomTo(pick: (zoom: number) => number | undefined): Action["bind"] {
  return () => () => usePreferences.setState(({ zoom }) => ({ zoom: pick(zoom) ?? zoom }));
}

const openPalette = () => openDialog(<Palette context={contextOfFocus(document.activeElement ?? document.body)} />);
const toggleOverview = () => useNavigation.setState(({ page }) => ({ page: page ? undefined : "overview" }));

const actions: Action[] = [
  { id: "overview", icon: ChartColumn, group: "go", keys: ["Mod+4"], bind: () => toggleOverview },
  { id: "palette", icon: Command, group: "help", keys: ["Mod+K", "Mod+Shift+P"], bind: () => openPalette },
  { id: "shortcuts", icon: Keyboard, group: "help", keys: ["Mod+/"], bind: () => () => openDialog(<ShortcutSheet />) },
  {
    id: "zoomIn",
    icon: ZoomIn,
    group: "zoom",
    keys: ["Mod+=", "Mod++", "Mod+Shift++"],
    bind: zoomTo((zoom) => ZOOMS.find((step) => step > zoom)),
  },
  {
    id: "zoomOut",
    icon: ZoomOut,
    group: "zoom",
    keys: ["Mod+-"],
    bind: zoomTo((zoom) => ZOOMS.findLast((step) => step < zoom)),
  },
  { id: "zoomReset", icon: Scan, group: "zoom", keys: ["Mod+0"], bind: zoomTo(() => 1) },
  { id: "closeWindow", icon: X, group: "quit", keys: ["Mod+Shift+W"], bind: () => () => getCurrentWindow().close() },
  { id: "quit", icon: LogOut, group: "quit", keys: ["Mod+Q"], bind: () => () => commands.quit() },
];

export const shellActions = actions.map((action) => ({ ...action, global: true }));
