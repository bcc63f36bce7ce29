import { t } from "i18next";
import { commands } from "../../bindings";
import { Button } from "../../components/Button";
import { InlineError } from "../../components/EmptyState";
import { Segments, Switch } from "../../forms/controls";
import { usePreferences } from "../../state/preferences";
import { SettingsRow, SettingsSection } from "../SettingsSection";
import { changePreferences, useLibraryPreferences, useStartAtLogin } from "./preferences";

const THEMES = { system: "general.system", light: "action.themeLight", dark: "action.themeDark" } as const;
const LANGUAGES = { system: "general.system", en: "action.languageEn", zh: "action.languageZh" } as const;

export function GeneralPane() {
  const { theme, language } = usePreferences();
  const { data: preferences, error, refetch } = useLibraryPreferences();
  const [startsAtLogin, setStartAtLogin] = useStartAtLogin();
  return (
    <>
      <SettingsSection title={t("general.appearance")}>
        <SettingsRow name={t("general.theme")}>
          <Segments
            bare
            label={t("general.theme")}
            value={theme}
            options={["system", "light", "dark"]}
            name={(option) => t(THEMES[option])}
            onChange={(chosen) => usePreferences.setState({ theme: chosen })}
          />
        </SettingsRow>
        <SettingsRow name={t("general.language")}>
          <Segments
            bare
            label={t("general.language")}
            value={language}
            options={["system", "en", "zh"]}
            name={(option) => t(LANGUAGES[option])}
            onChange={(chosen) => usePreferences.setState({ language: chosen })}
          />
        </SettingsRow>
      </SettingsSection>
      <SettingsSection title={t("general.agents")}>
        <SettingsRow name={t("general.deliver")} hint={t("general.deliverHint")}>
          {error && <InlineError error={error} retry={refetch} />}
          {preferences && (
            <Switch
              label={t("general.deliver")}
              checked={preferences.deliverTitles}
              onChange={(deliverTitles) => changePreferences({ deliverTitles })}
            />
          )}
        </SettingsRow>
      </SettingsSection>
      <SettingsSection title={t("general.background")}>
        <SettingsRow name={t("general.login")} hint={t("general.loginHint")}>
          <Switch label={t("general.login")} checked={startsAtLogin} onChange={setStartAtLogin} />
        </SettingsRow>
        {startsAtLogin && (
          <SettingsRow name={t("action.quit")} hint={t("general.quitHint")}>
            <Button onClick={() => commands.quit()}>{t("general.quit")}</Button>
          </SettingsRow>
        )}
      </SettingsSection>
    </>
  );
}
