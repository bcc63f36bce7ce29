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
use threadkeep_core::{Environment, Library, logging};
use threadkeep_model::ErrorCode;

use crate::arguments::{Arguments, Command};
use crate::context::{Context, Failure};

fn main() -> ExitCode {
    let Arguments { json, command } = Arguments::parse();
    #[cfg(feature = "failpoints")]
    arm_fail_point();
    let outcome = match command {
        // Packagers run this, and should not get a library for it.
        Command::Completions { shell } => commands::desktop::completions(shell),
        command => open().and_then(|library| commands::run(&Context::new(library, json), command)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has seen enough.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report(json);
            ExitCode::FAILURE
        }
    }
}

fn open() -> Result<Library, Failure> {
    let environment =
        Environment::of_process().ok_or(ErrorCode::LibraryUnavailable.because("There is no home folder."))?;
    logging::init(&environment);
    Ok(Library::open(environment)?)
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
