//! Legacy sessions: `<name>.jsonl`, an event log that outranks it, and BranchMeta.

mod discover;
mod entry;
mod graph;
mod read;

pub use discover::discover;
pub use read::read;
