import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { DatabaseZap } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Toaster } from "sonner";
import { ActionMenu } from "./actions/ActionMenu";
import { errorCode, errorMessage } from "./api/errors";
import { queries } from "./api/queries";
import { TabStrip } from "./chat/TabStrip";
import { Boundary } from "./components/Boundary";
import { DialogHost } from "./components/Dialog";
import { EmptyState, ErrorState } from "./components/EmptyState";
import { FirstRunNotice } from "./settings/general/FirstRunNotice";
import { Sidebar } from "./sidebar/Sidebar";
import { useNavigation } from "./state/navigation";
import { usePreferences } from "./state/preferences";
import { DropToImport } from "./transfer/DropToImport";

// The list appears before the Markdown parser has loaded.
const MainPane = lazy(() => import("./conversation/MainPane"));
const OverviewPage = lazy(() => import("./overview/OverviewPage"));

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
  // The library is opened once, so this failure is final; the query forgets it whenever it reads again.
  const [failure, setFailure] = useState<unknown>();
  if (!failure && errorCode(error) === "library_unavailable") setFailure(error);
  if (failure) {
    return (
      <main className="panes">
        <EmptyState icon={DatabaseZap} role="alert" title={t("empty.noLibrary")} hint={errorMessage(failure)} />
      </main>
    );
  }
  return (
    <div className="panes">
      <Sidebar />
      <main className="main-pane">
        <TabStrip />
        <FirstRunNotice />
        <Suspense>{page === "overview" ? <OverviewPage /> : <MainPane />}</Suspense>
      </main>
    </div>
  );
}
