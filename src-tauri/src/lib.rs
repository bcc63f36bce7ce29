//! The Tauri shell: one window, a command for each API method, and one event for hints. It holds no logic.

mod backend;
mod commands;
mod navigation;

use tauri::{Manager, RunEvent, Wry};

use crate::backend::{Backend, Hints};

/// Every command and event. The TypeScript bindings are exported from this.
pub fn interface() -> tauri_specta::Builder<Wry> {
    tauri_specta::Builder::new()
        .commands(commands::all())
        .events(tauri_specta::collect_events![Hints])
        .error_handling(tauri_specta::ErrorHandlingMode::Throw)
        .disable_serde_phases()
        // Times and sizes are far below 2^53; versions and sequences cross as strings.
        .dangerously_cast_bigints_to_number()
}

/// Opens the window, and returns only if that fails.
pub fn run() -> tauri::Result<()> {
    let interface = interface();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(navigation::guard())
        .invoke_handler(interface.invoke_handler())
        .build(tauri::generate_context!())?;
    interface.mount_events(&app);
    // Before the window is made, so that the sync runs while the webview starts.
    app.manage(Backend::start(app.handle().clone()));
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            app.state::<Backend>().stop();
        }
    });
    Ok(())
}
