//! What crosses the window's IPC and JSON-RPC. Versions and generations are strings; times are Unix milliseconds.

/// Declares wire structs with the derives and field naming that all of them share.
macro_rules! wire {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })+) => {
        $(
            $(#[$meta])*
            #[derive(Debug, Clone, PartialEq, serde::Serialize, specta::Type)]
            #[serde(rename_all = "camelCase")]
            pub struct $name { $($fields)* }
        )+
    };
}

/// Like `wire!`, for what callers send. Fields under `optional` may be left out.
macro_rules! params {
    ($(
        $(#[$meta:meta])* pub struct $name:ident {
            $($(#[$required_meta:meta])* pub $required:ident: $required_type:ty,)*
        } $(optional {
            $($(#[$optional_meta:meta])* pub $optional:ident: $optional_type:ty,)+
        })?
    )+) => {
        $(
            $(#[$meta])*
            #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, specta::Type)]
            #[serde(rename_all = "camelCase")]
            pub struct $name {
                $($(#[$required_meta])* pub $required: $required_type,)*
                $($($(#[$optional_meta])* #[serde(default)] pub $optional: Option<$optional_type>,)+)?
            }
        )+
    };
}

mod calls;
mod chat;
mod export;
mod handback;
mod hints;
mod history;
mod keeping;
mod operations;
mod overview;
mod recovery;
mod search;
mod sessions;
mod sync;
mod table;
mod workspaces;

pub use calls::*;
pub use chat::*;
pub use export::*;
pub use handback::*;
pub use hints::*;
pub use history::*;
pub use keeping::*;
pub use operations::*;
pub use overview::*;
pub use recovery::*;
pub use search::*;
pub use sessions::*;
pub use sync::*;
pub use workspaces::*;

pub use crate::Target;

params! {
    pub struct NoParams {}

    pub struct TargetParams {
        pub target: Target,
    }
}

wire! {
    pub struct Done {}
}
