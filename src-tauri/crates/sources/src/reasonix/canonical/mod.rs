//! Canonical sessions: a folder with a manifest and a log of commits.

mod events;
pub mod folder;
pub mod frames;
mod read;

pub use folder::{discover, header};
pub use read::{read, recorded_project};
