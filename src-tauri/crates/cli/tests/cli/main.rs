//! The real `threadkeep` binary, in scratch homes with a cleared environment.

mod commands;
#[cfg(feature = "failpoints")]
mod crashes;
#[cfg(feature = "failpoints")]
mod crashes_in_agent_folders;
mod export;
#[cfg(unix)]
mod faults;
#[cfg(target_os = "linux")]
mod import_limits;
#[cfg(unix)]
mod inert;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(feature = "failpoints")]
mod listing_stage;
mod mcp;
mod models;
#[cfg(unix)]
mod privacy;
mod process;
mod races;
mod rpc;
mod samples;
