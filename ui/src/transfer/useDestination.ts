import { useQuery } from "@tanstack/react-query";
import { downloadDir, homeDir, sep } from "@tauri-apps/api/path";
import { useState } from "react";

/** Swedish dates are written as ISO 8601, in local time. */
export const nameForToday = () => `threadkeep-${new Date().toLocaleDateString("sv")}`;

/** Where to write: `name` in the Downloads folder, until the user says otherwise. */
export function useDestination(name?: string) {
  const { data: folder } = useQuery({ queryKey: ["downloads"], queryFn: () => downloadDir().catch(homeDir) });
  const [chosen, setChosen] = useState<{ path: string; wasPicked: boolean }>();
  const usual = folder && (name ? `${folder}${sep()}${name}` : folder);
  return {
    path: chosen?.path ?? usual ?? "",
    /** Only the system's dialog asks before a file is replaced. */
    overwrite: chosen?.wasPicked ?? false,
    choose: (path: string, wasPicked: boolean) => setChosen({ path, wasPicked }),
  };
}
