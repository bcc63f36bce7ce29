//! What ties the command to the rest of the desktop: the window and the shell.

use std::io::{ErrorKind, Write};
use std::process::Command;

use clap::CommandFactory;
use threadkeep_model::api::TargetParams;
use threadkeep_model::{ErrorCode, Target};

use crate::arguments::Arguments;
use crate::context::{Context, Outcome};

const WINDOW_PROGRAM: &str = "threadkeep-desktop";

pub fn open(context: &Context, session: Option<&str>) -> Outcome {
    // Resolved here, so that a wrong name is reported in the terminal.
    let resolve = |name| -> Outcome<Target> {
        Ok(context.client.get_session(TargetParams { target: context.target(name)? })?.target)
    };
    let target = session.map(resolve).transpose()?;
    let is_running = context.library.claim_window()?.is_none();
    if is_running {
        context.library.request_open(target.as_ref())?;
    } else {
        start_window(target)?;
    }
    context.print(&serde_json::json!({ "started": !is_running }), |_| Vec::new())
}

fn start_window(target: Option<Target>) -> Outcome {
    let beside =
        std::env::current_exe()?.with_file_name(WINDOW_PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
    let mut window = Command::new(if beside.exists() { beside } else { WINDOW_PROGRAM.into() });
    if let Some(target) = target {
        window.arg("--open").arg(serde_json::json!(target).to_string());
    }
    match super::recover::detach(&mut window) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let message =
                "The window is not installed: threadkeep-desktop is neither beside this command nor on the PATH.";
            Err(ErrorCode::Unsupported.because(message).into())
        }
        started => Ok(started?),
    }
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics when it cannot write, as when the reader is `head`.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "threadkeep", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
