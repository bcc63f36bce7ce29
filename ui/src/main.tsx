import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./components/components.css";
import "./components/overlays.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { listenForShortcuts } from "./actions/shortcuts";
import { followHints } from "./api/follow";
import { queryClient } from "./api/queries";
import { followTabs } from "./chat/tabs";
import { followLanguage } from "./i18n";
import { joinShell } from "./shell";
import { followTheme } from "./styles/theme";

followLanguage();
followTheme();
followHints();
followTabs();
listenForShortcuts();
joinShell();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
}
