import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { useState } from "react";
import { Toaster } from "sonner";
import { errorCode } from "./api/errors";
import { queries } from "./api/queries";
import { TabStrip } from "./chat/TabStrip";
import { Boundary } from "./components/Boundary";
import { ErrorState } from "./components/EmptyState";
import { ActionMenu, FirstRunNotice, MainPane, OverviewPage, Recovery } from "./deferred";
import { Sidebar } from "./sidebar/Sidebar";
import { DialogHost } from "./state/dialog";
import { useNavigation } from "./state/navigation";
import { usePreferences } from "./state/preferences";
import { DropToImport } from "./transfer/DropToImport";

export function App() {
  // Every string is read at render, so a new language starts the tree afresh.
  const language = usePreferences((preferences) => preferences.language);
  return (
    <Boundary key={language} fallback={<ErrorState error={null} retry={() => location.reload()} />}>
      <Panes />
      <ActionMenu />
      <DialogHost />
      <DropToImport />
      <Toaster
        position="bottom-right"
        duration={7000}
        gap={8}
        offset={{ right: 48, bottom: 12 }}
        closeButton
        containerAriaLabel={t("toast.region")}
        toastOptions={{ closeButtonAriaLabel: t("common.close") }}
      />
    </Boundary>
  );
}

function Panes() {
  const page = useNavigation((navigation) => navigation.page);
  const { error } = useQuery({ ...queries.syncStatus(), notifyOnChangeProps: ["error"] });
  // Only a recovery, which reloads the page, ends this failure; the query forgets it whenever it reads again.
  const [failure, setFailure] = useState<unknown>();
  if (!failure && errorCode(error) === "library_unavailable") setFailure(error);
  if (failure) {
    return (
      <main className="panes">
        <Recovery failure={failure} />
      </main>
    );
  }
  return (
    <div className="panes">
      <Sidebar />
      <main className="main-pane">
        <TabStrip />
        <FirstRunNotice />
        {page === "overview" ? <OverviewPage /> : <MainPane />}
      </main>
    </div>
  );
}
