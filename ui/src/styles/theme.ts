import { usePreferences } from "../state/preferences";

/** Keeps `data-theme`, which tokens.css reads, on the preferred or the system's theme. */
export function followTheme() {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const { theme } = usePreferences.getState();
    const system = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = theme === "system" ? system : theme;
  };
  apply();
  systemIsDark.addEventListener("change", apply);
  usePreferences.subscribe(apply);
}
