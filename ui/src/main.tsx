import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import "./components/components.css";
import "./components/overlays.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { listenForShortcuts } from "./actions/shortcuts";
import { followHints } from "./api/follow";
import { queries, queryClient } from "./api/queries";
import { followTabs } from "./chat/tabs";
import { loadDeferred } from "./deferred";
import { followLanguage } from "./i18n";
import { followAppearance, followOpenRequests } from "./shell";
import { loadFirstLines } from "./sidebar/pages";
import { followTheme } from "./styles/theme";
import { delay, nextPaint } from "./timing";

/** How long the window stays empty so that its first paint can be whole, before it shows that it is loading. */
const FIRST_PAINT_MS = 250;

async function start(root: HTMLElement) {
  followLanguage();
  const needed = Promise.allSettled([
    loadFirstLines(),
    queryClient.prefetchQuery(queries.syncStatus()),
    document.fonts.load('1em "Inter Variable"'),
  ]);
  followTheme();
  followAppearance();
  followTabs();
  listenForShortcuts();

  await Promise.race([needed, delay(FIRST_PAINT_MS)]);
  flushSync(() =>
    createRoot(root).render(
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>,
    ),
  );
  await nextPaint();
  // Only now, because it has everything read again.
  followHints();
  followOpenRequests();
  await loadDeferred();
}

const root = document.getElementById("root");
if (root) void start(root);
