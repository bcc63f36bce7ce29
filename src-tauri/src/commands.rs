//! One Tauri command for each entry of the API table.

use tauri::{State, Wry};
use threadkeep_core::api::*;
use threadkeep_model::{Error, api_methods};

use crate::backend::Backend;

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
            tauri_specta::collect_commands![$($name),+]
        }
    };
}

api_methods!(commands);
