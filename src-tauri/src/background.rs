//! Start at login: syncing with no window, and so no webview, until one is wanted.

use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, WebviewWindow, WebviewWindowBuilder, Wry};
use tauri_plugin_autostart::ManagerExt;

const ARGUMENT: &str = "--background";

pub fn is_requested() -> bool {
    std::env::args_os().any(|argument| argument == ARGUMENT)
}

pub fn autostart() -> TauriPlugin<Wry> {
    tauri_plugin_autostart::Builder::new().arg(ARGUMENT).build()
}

/// The window, made now if there is none. Only the main thread calls this, so two requests cannot both make it.
pub fn window(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    let config = app.config().app.windows.first().ok_or(tauri::Error::WindowNotFound)?;
    app.get_webview_window(&config.label).map_or_else(|| WebviewWindowBuilder::from_config(app, config)?.build(), Ok)
}

/// Whether the sync goes on once the window is closed.
pub fn outlives_window(app: &AppHandle) -> bool {
    app.autolaunch().is_enabled().unwrap_or(false)
}

/// Ends the app, background sync included.
#[tauri::command]
#[specta::specta]
pub fn quit(app: AppHandle) {
    app.exit(0);
}
