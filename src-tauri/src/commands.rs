//! One Tauri command for each entry of the API table.

use tauri::{State, Wry};
use threadkeep_core::Service;
use threadkeep_core::api::*;
use threadkeep_markdown::Markup;
use threadkeep_model::{Error, api_methods};

use crate::backend::Backend;

/// The conversation that the window was asked to show, once.
#[tauri::command]
#[specta::specta]
fn take_open_request(backend: State<'_, Backend>) -> Option<Target> {
    backend.opening.take()
}

#[tauri::command]
#[specta::specta]
async fn library_condition(backend: State<'_, Backend>) -> Result<Condition, Error> {
    backend.call(|service| Ok(service.condition())).await
}

/// Sets a damaged database aside, restores the automatic backup, and opens the library again.
#[tauri::command]
#[specta::specta]
async fn recover_library(backend: State<'_, Backend>) -> Result<RecoveryReport, Error> {
    backend.call(Service::recover).await
}

/// A tree for each text, or `null` where it would be too large or too deep.
#[tauri::command]
#[specta::specta]
async fn parse_markdown(backend: State<'_, Backend>, texts: Vec<String>) -> Result<Vec<Option<Vec<Markup>>>, Error> {
    backend.call(move |_| Ok(texts.iter().map(|text| threadkeep_markdown::parse(text)).collect())).await
}

macro_rules! commands {
    ($($(#[$($meta:tt)*])* $name:ident($params:ident) -> $output:ident;)+) => {
        $(
            $(#[$($meta)*])*
            #[tauri::command]
            #[specta::specta]
            async fn $name(backend: State<'_, Backend>, params: $params) -> Result<$output, Error> {
                backend.call(move |service| service.client()?.$name(params)).await
            }
        )+

        pub fn all() -> tauri_specta::Commands<Wry> {
            tauri_specta::collect_commands![
                take_open_request, library_condition, recover_library, parse_markdown, crate::background::quit,
                crate::autostart::starts_at_login, crate::autostart::set_start_at_login, $($name),+
            ]
        }
    };
}

api_methods!(commands);
