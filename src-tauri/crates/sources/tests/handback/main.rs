//! The agents' programs are stood in for by shell scripts here; `npm run test:agents` runs the real ones.
#![cfg(unix)]

mod agents;
mod commands;
mod continuing;
mod crashes;
mod files;
mod keeping;
mod removal;
mod titles;
mod trimming;

use threadkeep_testbed::reader as support;
