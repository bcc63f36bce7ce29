//! The system's entry that starts the app at login.

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use tauri::{AppHandle, Manager};
use threadkeep_model::{Error, ErrorCode};

use crate::background;

#[tauri::command]
#[specta::specta]
pub fn starts_at_login(app: AppHandle) -> bool {
    entry(&app).and_then(|entry| entry.is_enabled()).unwrap_or(false)
}

#[tauri::command]
#[specta::specta]
pub fn set_start_at_login(app: AppHandle, is_on: bool) -> Result<(), Error> {
    entry(&app).and_then(|entry| if is_on { entry.enable() } else { entry.disable() }).map_err(|error| {
        tracing::error!(%error, "start at login could not be changed");
        ErrorCode::OperationFailed.into()
    })
}

fn entry(app: &AppHandle) -> auto_launch::Result<AutoLaunch> {
    // An AppImage's program lies in a mount that is gone at the next login.
    let program = tauri::process::current_binary(&app.env())?;
    AutoLaunchBuilder::new()
        .set_app_name(&app.package_info().name)
        .set_app_path(&quoted(&program.to_string_lossy()))
        .set_args(&[background::ARGUMENT])
        .build()
}

/// The library puts the path into a command line as it is. Only on macOS does it make a list of arguments.
fn quoted(path: &str) -> String {
    if cfg!(target_os = "macos") {
        return path.to_owned();
    }
    if cfg!(windows) {
        return format!("\"{}\"", path.strip_prefix(r"\\?\").unwrap_or(path));
    }
    // A desktop entry's `Exec` is unescaped twice: as a string, and then as a command line.
    let escape = |character| match character {
        '"' | '`' | '$' => format!(r"\\{character}"),
        '\\' => r"\\\\".to_owned(),
        '\n' => r"\n".to_owned(),
        '%' => "%%".to_owned(),
        _ => character.to_string(),
    };
    format!("\"{}\"", path.chars().map(escape).collect::<String>())
}
