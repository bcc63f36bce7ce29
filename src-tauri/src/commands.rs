//! One Tauri command for each entry of the API table.

use tauri::{State, Wry};
use threadkeep_core::api::*;
use threadkeep_model::{Error, api_methods};

use crate::backend::Backend;

/// The conversation that the window was asked to show, once.
#[tauri::command]
#[specta::specta]
fn take_open_request(backend: State<'_, Backend>) -> Option<Target> {
    backend.opening.take()
}

macro_rules! commands {
    ($($(#[$($meta:tt)*])* $name:ident($params:ident) -> $output:ident;)+) => {
        $(
            $(#[$($meta)*])*
            #[tauri::command]
            #[specta::specta]
            async fn $name(backend: State<'_, Backend>, params: $params) -> Result<$output, Error> {
                backend.call(move |client| client.$name(params)).await
            }
        )+

        pub fn all() -> tauri_specta::Commands<Wry> {
            tauri_specta::collect_commands![take_open_request, crate::background::quit, $($name),+]
        }
    };
}

api_methods!(commands);
