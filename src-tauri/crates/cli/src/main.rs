//! `threadkeep`: the library from a terminal or a script. It links no WebKit.

mod arguments;
mod commands;
mod context;
mod mcp;
mod progress;
mod rpc;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::Arguments;
use crate::context::Failure;

fn main() -> ExitCode {
    let Arguments { json, command } = Arguments::parse();
    #[cfg(feature = "failpoints")]
    arm_fail_point();
    match commands::start(command, json) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has seen enough.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report(json);
            ExitCode::FAILURE
        }
    }
}

/// For the crash tests only: dies at the named step, with no unwinding and no clean-up.
#[cfg(feature = "failpoints")]
fn arm_fail_point() {
    if let Ok(point) = std::env::var("THREADKEEP_KILL_AT") {
        let die = || {
            eprintln!("killed at a fail point");
            std::process::abort();
        };
        fail::cfg_callback(point, die).expect("a callback is always accepted");
    }
}
