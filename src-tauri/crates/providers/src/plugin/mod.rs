//! Models served by sidecar processes that speak Reasonix's extension protocol.

mod chat;
mod connection;
mod installed;
mod launch;
mod listing;
mod manifest;
mod package;
mod plan;
mod replay;
#[cfg_attr(unix, path = "tree_unix.rs")]
#[cfg_attr(windows, path = "tree_windows.rs")]
mod tree;

pub(crate) use chat::Chat;
pub(crate) use installed::installed;
pub(crate) use launch::{Launch, Running};
pub use listing::PluginInfo;
pub(crate) use listing::list;
pub(crate) use package::Package;
pub use replay::replay_sidecar;
