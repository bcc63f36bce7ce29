//! The agents' programs are stood in for by shell scripts here; `npm run test:agents` runs the real ones.
#![cfg(unix)]

mod agents;
mod commands;
mod continuing;
mod crashes;
mod files;
mod keeping;
mod removal;
#[allow(dead_code, reason = "the readers' tests use the rest")]
#[path = "../sources/support.rs"]
mod support;
mod titles;
mod trimming;
