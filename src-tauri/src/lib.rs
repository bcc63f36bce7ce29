//! The Tauri shell: one window, a command for each API method, and one event for hints. It holds no logic.

mod autostart;
mod backend;
mod background;
mod commands;
mod navigation;
mod opening;

use tauri::{Manager, RunEvent, Wry};
use tauri_plugin_window_state::StateFlags;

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

/// Opens the window. Returns only if that fails, or if the library has a window already.
pub fn run() -> Result<(), Box<dyn std::error::Error>> {
    // Before the window is made, so that the sync runs while the webview starts.
    let Some(backend) = Backend::start(opening::target_of_arguments())? else { return Ok(()) };
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    let interface = interface();
    let mut context = tauri::generate_context!();
    context.config_mut().app.windows.iter_mut().for_each(|window| window.create = !background::is_requested());
    let builder = tauri::Builder::default();
    // The page makes the menus after its first paint. Without a bar to keep their place, it would jump then.
    #[cfg(not(target_os = "macos"))]
    let builder = builder.menu(|app| {
        use tauri::menu::{Menu, Submenu};
        Menu::with_items(app, &[&Submenu::new(app, " ", false)?])
    });
    let app = builder
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(navigation::guard())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build())
        .invoke_handler(interface.invoke_handler())
        .build(context)?;
    interface.mount_events(&app);
    app.manage(backend);
    app.run(|app, event| match event {
        RunEvent::Ready => app.state::<Backend>().opening.attach(app),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => app.state::<Backend>().opening.request(None),
        // With start at login on, the sync goes on once the window is closed.
        RunEvent::ExitRequested { code: None, api, .. } if autostart::starts_at_login(app.clone()) => {
            api.prevent_exit()
        }
        RunEvent::Exit => app.state::<Backend>().stop(),
        _ => {}
    });
    Ok(())
}
