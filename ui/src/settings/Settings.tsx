import "./settings.css";

import { t } from "i18next";
import { Tabs } from "radix-ui";
import { Dialog } from "../components/Dialog";
import { usePane } from "./openSettings";
import { PANES, type PaneId } from "./panes";

export function Settings() {
  const pane = usePane((state) => state.pane) ?? PANES[0]?.id;
  return (
    <Dialog title={t("settings.title")} description={t("settings.hint")}>
      <Tabs.Root
        className="settings"
        orientation="vertical"
        value={pane}
        onValueChange={(value) => usePane.setState({ pane: value as PaneId })}
      >
        <Tabs.List aria-label={t("settings.title")}>
          {PANES.map(({ id, icon: Icon }) => (
            <Tabs.Trigger key={id} className="menu-item" value={id} data-pane={id}>
              <Icon />
              {t(`pane.${id}`)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {PANES.map(({ id, Content }) => (
          <Tabs.Content key={id} className="settings-pane" value={id}>
            <h3>{t(`pane.${id}`)}</h3>
            <Content />
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
