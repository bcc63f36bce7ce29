//! Reasonix's folders, and the keys of the sessions in them.

use crate::reading::files::recorded_components;

pub const PROJECTS: &str = "projects";
pub const LEGACY: &str = "sessions";
pub const STORE: &str = "sessions-v4";
pub const STORE_V3: &str = "sessions-v3";
pub const DESKTOP: &str = "desktop-sessions-v5";
pub const DESKTOP_STORE: &str = "by-id";
pub const MAIN_HEAD: &str = "main";

/// An import may keep its source's id, so each kind of store has keys of its own.
pub fn canonical_key(store: &str, id: &str) -> String {
    match store {
        DESKTOP_STORE => format!("desktop/{id}"),
        STORE_V3 => format!("v3/{id}"),
        _ => id.to_owned(),
    }
}

pub fn is_desktop(key: &str) -> bool {
    key.starts_with("desktop/")
}

/// A legacy session's name is unique only in its folder. `slug` is empty for the one outside any project.
pub fn legacy_key(slug: &str, file_name: &str) -> String {
    format!("legacy/{slug}/{}", file_name.strip_suffix(".jsonl").unwrap_or(file_name))
}

pub fn is_legacy(key: &str) -> bool {
    key.starts_with("legacy/")
}

pub fn head_key(key: &str, head: &str) -> String {
    if matches!(head, "" | MAIN_HEAD) { key.to_owned() } else { format!("{key}#{head}") }
}

/// The key of the session at a path that Reasonix recorded, perhaps on another machine.
pub fn key_of_recorded(path: &str) -> Option<String> {
    let mut components = recorded_components(path).skip_while(|name| matches!(*name, "events.frames" | "events.jsonl"));
    let (name, folder) = (components.next()?, components.next()?);
    if folder != LEGACY {
        return Some(canonical_key(folder, name));
    }
    let slug = components.next().filter(|_| components.next() == Some(PROJECTS));
    Some(legacy_key(slug.unwrap_or_default(), name))
}
