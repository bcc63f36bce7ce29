import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { showError } from "../actions/toasts";
import { onHint, whenListening } from "../api/follow";
import { commands } from "../bindings";
import { focusWhenShown } from "../components/focus";
import { openSession } from "../state/navigation";
import { usePreferences } from "../state/preferences";

async function openRequested() {
  const target = await commands.takeOpenRequest();
  if (!target) return;
  openSession(await commands.getSession({ target }));
  focusWhenShown("history");
}

/** The title bar and the menus follow the theme too. */
export function followAppearance() {
  const apply = (now = usePreferences.getState(), before = usePreferences.getInitialState()) => {
    if (now.zoom !== before.zoom) void getCurrentWebview().setZoom(now.zoom);
    if (now.theme !== before.theme) void getCurrentWindow().setTheme(now.theme === "system" ? null : now.theme);
  };
  apply();
  usePreferences.subscribe(apply);
}

/** Shows the conversation that a link or the command line asks for. */
export function followOpenRequests() {
  const open = () => openRequested().catch(showError);
  onHint(({ method }) => method === "open_requested" && open());
  void whenListening().then(open);
}
