//! The library: its store, search, sync and operations, behind one API table. Knows no Tauri.

mod ai;
pub mod api;
mod backup;
mod bus;
mod client;
mod config;
mod failure;
mod folder;
mod follower;
mod handback;
mod ids;
mod keeping;
mod library;
mod locks;
pub mod logging;
mod ops;
mod pipeline;
mod resources;
mod search;
mod service;
mod store;
mod sync;
mod token;
mod transfer;
mod window;

pub use backup::back_up_behind_command;
pub use client::{CallError, Client, Interface};
pub use follower::Follower;
pub use ids::operation_id;
pub use library::Library;
pub use ops::check::Violation;
pub use service::Service;
pub use threadkeep_sources::Environment;
pub use window::WindowClaim;
