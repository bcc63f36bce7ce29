//! Makes the window's permissions from the API table, so that it may call those commands and no others of ours.

#[path = "crates/model/src/api/table.rs"]
mod table;

use std::{error::Error, fs};

use tauri_build::{AppManifest, Attributes};

macro_rules! method_names {
    ($($(#[$meta:meta])* $name:ident($params:ty) -> $output:ty;)+) => {
        const METHODS: &[&str] = &[
            "take_open_request", "library_condition", "recover_library", "parse_markdown", "quit", "starts_at_login",
            "set_start_at_login", $(stringify!($name)),+
        ];
    };
}

api_methods!(method_names);

const API_SET: &str = "gen/permissions/api.toml";

fn main() -> Result<(), Box<dyn Error>> {
    let allowed: Vec<String> = METHODS.iter().map(|name| format!("allow-{}", name.replace('_', "-"))).collect();
    let set =
        format!("[[set]]\nidentifier = \"api\"\ndescription = \"Every API method.\"\npermissions = {allowed:?}\n");
    fs::create_dir_all("gen/permissions")?;
    fs::write(API_SET, set)?;

    let manifest = AppManifest::new().commands(METHODS).permissions_path_pattern(API_SET);
    Ok(tauri_build::try_build(Attributes::new().app_manifest(manifest))?)
}
