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
        .set_app_path(&dunce::simplified(&program).to_string_lossy())
        .set_args(&[background::ARGUMENT])
        .build()
}
