//! Start at login: syncing with no window, and so no webview, until one is wanted.

use tauri::{AppHandle, Manager, WebviewWindow, WebviewWindowBuilder};

pub const ARGUMENT: &str = "--background";

pub fn is_requested() -> bool {
    std::env::args_os().any(|argument| argument == ARGUMENT)
}

/// The window, made now if there is none. Only the main thread calls this, so two requests cannot both make it.
pub fn window(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    let config = app.config().app.windows.first().ok_or(tauri::Error::WindowNotFound)?;
    app.get_webview_window(&config.label).map_or_else(|| WebviewWindowBuilder::from_config(app, config)?.build(), Ok)
}

/// Ends the app, background sync included.
#[tauri::command]
#[specta::specta]
pub fn quit(app: AppHandle) {
    app.exit(0);
}
