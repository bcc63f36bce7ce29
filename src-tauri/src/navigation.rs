use tauri::plugin::{Builder, TauriPlugin};
use tauri::{Manager, Url, Wry};

/// Keeps the webview on the app's own page, whatever is clicked or dropped on it.
pub fn guard() -> TauriPlugin<Wry> {
    Builder::new("navigation")
        .on_navigation(|webview, url| {
            let dev_server = webview.config().build.dev_url.as_ref().filter(|_| tauri::is_dev());
            is_bundled(url) || dev_server.is_some_and(|server| server.origin() == url.origin())
        })
        .build()
}

fn is_bundled(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}
