//! What every agent's reader needs: safe file access, JSON lines, checkpoints, ids and turns.

pub mod checkpoint;
pub mod files;
pub mod ids;
pub mod json;
pub mod lines;
pub mod log;
pub mod objects;
pub mod parts;
mod salvage;
pub mod tags;
pub mod time;
pub mod transcript;
mod turns;
pub mod twins;
pub mod walk;
