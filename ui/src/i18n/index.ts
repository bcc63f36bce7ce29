import i18next from "i18next";
import { usePreferences } from "../state/preferences";
import { en } from "./en";
import { zh } from "./zh";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

function applyLanguage() {
  const chosen = usePreferences.getState().language;
  const system = navigator.language.startsWith("zh") ? "zh" : "en";
  const language = chosen === "system" ? system : chosen;
  if (language !== i18next.language) void i18next.changeLanguage(language);
  document.documentElement.lang = language === "zh" ? "zh-Hans" : language;
}

/** Starts i18next, and keeps it on the preferred language. */
export function followLanguage() {
  void i18next.init({
    resources: { en: { translation: en }, zh: { translation: zh } },
    lng: "en",
    initAsync: false,
    // React escapes what it renders.
    interpolation: { escapeValue: false },
  });
  applyLanguage();
  usePreferences.subscribe(applyLanguage);
}
