//! What every agent's reader needs: safe file access, JSON lines, checkpoints, ids and turns.

pub mod bulk;
pub mod checkpoint;
mod digest;
pub mod files;
pub mod ids;
pub mod json;
pub mod lines;
pub mod log;
pub mod objects;
pub mod parts;
mod salvage;
pub mod sqlite;
pub mod stamp;
pub mod tags;
pub mod time;
pub mod transcript;
mod turns;
pub mod twins;
pub mod walk;
