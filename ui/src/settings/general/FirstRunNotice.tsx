import "./notice.css";

import { t } from "i18next";
import { ShieldCheck, X } from "lucide-react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { Button, IconButton } from "../../components/Button";
import { Checkbox } from "../../forms/controls";
import { focusOn, useNavigation } from "../../state/navigation";
import { openSettings } from "../openSettings";
import { useStartAtLogin } from "./preferences";

const useNotice = create<{ isDismissed: boolean }>()(persist((_) => ({ isDismissed: false }), { name: "first-run" }));

/** Shown until it is dismissed, but never above a conversation. */
export function FirstRunNotice() {
  const isDismissed = useNotice((notice) => notice.isDismissed);
  const isReading = useNavigation((navigation) => !!navigation.opened);
  return !isDismissed && !isReading && <Notice />;
}

function Notice() {
  const [startsAtLogin, setStartAtLogin] = useStartAtLogin();
  const dismiss = () => {
    useNotice.setState({ isDismissed: true });
    focusOn("list");
  };
  return (
    <section className="first-run" aria-label={t("firstRun.label")}>
      <ShieldCheck />
      <div className="grow">
        <p>{t("firstRun.kept")}</p>
        <div className="first-run-offers">
          <Checkbox label={t("firstRun.login")} checked={startsAtLogin} onChange={setStartAtLogin} />
          <Button tone="link" onClick={() => openSettings("sources")}>
            {t("firstRun.change")}
          </Button>
        </div>
      </div>
      <IconButton icon={X} label={t("firstRun.dismiss")} onClick={dismiss} />
    </section>
  );
}
