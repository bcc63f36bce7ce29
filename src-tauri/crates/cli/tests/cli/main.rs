//! The real `threadkeep` binary, in scratch homes with a cleared environment.

mod commands;
#[cfg(feature = "failpoints")]
mod crashes;
mod models;
mod process;
mod races;
mod rpc;
mod samples;
