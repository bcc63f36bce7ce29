import { useQuery } from "@tanstack/react-query";
import { showError } from "../../actions/toasts";
import { queryClient } from "../../api/queries";
import { commands, type SetPreferences } from "../../bindings";

const PREFERENCES = { queryKey: ["preferences"], queryFn: () => commands.getPreferences({}), gcTime: 0 };
const START_AT_LOGIN = { queryKey: ["startAtLogin"], queryFn: commands.startsAtLogin, gcTime: 0 };

/** Those in the library's `config.toml`. */
export const useLibraryPreferences = () => useQuery(PREFERENCES);

export function changePreferences(change: SetPreferences) {
  commands.setPreferences(change).then((saved) => queryClient.setQueryData(PREFERENCES.queryKey, saved), showError);
}

/** The system's own entry is the setting, so a change made there shows here. */
export function useStartAtLogin(): [isOn: boolean, set: (isOn: boolean) => void] {
  const { data: isOn = false, refetch } = useQuery(START_AT_LOGIN);
  return [isOn, (wanted) => void commands.setStartAtLogin(wanted).then(() => refetch(), showError)];
}
