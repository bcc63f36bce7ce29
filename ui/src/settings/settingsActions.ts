import { Settings } from "lucide-react";
import type { Action } from "../actions/action";
import { openSettings } from "./openSettings";

export const settingsActions: Action[] = [
  { id: "settings", icon: Settings, group: "keys", keys: ["Mod+,"], global: true, bind: () => () => openSettings() },
];
