//! A damaged database: telling of it, `recover`, and starting the automatic backup that it restores.

use std::process::{Command, Stdio};

use threadkeep_core::{Environment, Library};
use threadkeep_model::api::{NoParams, RecoveryReport};

use crate::context::{Context, Outcome};
use crate::terminal::{self, counted};

pub fn run(environment: Environment, json: bool) -> Outcome {
    let report = Library::recover(&environment)?;
    let context = Context::new(Library::open(environment)?, json);
    context.print(&report, describe)?;
    context.with_progress("Syncing", || context.client.sync(NoParams {}))?;
    Ok(context.library.back_up()?)
}

/// The lines that follow the error.
pub fn offer(environment: &Environment) -> [String; 2] {
    let damage = Library::damage(environment);
    let remedy = match damage.backup_at {
        Some(at) => format!("restores the automatic backup of {}", terminal::time(at)),
        None => "finds no automatic backup, but saves what it can".to_owned(),
    };
    [
        terminal::line(&damage.database),
        format!("`threadkeep recover` keeps that file, {remedy}, and reads the agents' files again."),
    ]
}

/// In a process of its own, so that the command that made the changes need not wait.
pub fn start_backup() -> std::io::Result<()> {
    detach(Command::new(std::env::current_exe()?).arg("back-up"))
}

pub fn detach(command: &mut Command) -> std::io::Result<()> {
    // So that Ctrl+C in this terminal does not reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

fn describe(report: &RecoveryReport) -> Vec<String> {
    let outcome = match report.backup_at {
        _ if report.up_to_date => "Recovered everything, up to the last change.".to_owned(),
        Some(at) => format!("Restored the backup of {}. Later changes could not be read.", terminal::time(at)),
        None => "There was no usable backup, so the library starts afresh from the agents' files.".to_owned(),
    };
    let emptied = (report.emptied > 0).then(|| {
        let sessions = counted(report.emptied, "conversation");
        format!("The agents deleted {sessions} after the backup; `threadkeep put-back` restores those in the vault.")
    });
    let kept = format!("The damaged files are kept in {}", terminal::line(&report.kept_in));
    [Some(outcome), emptied, Some(kept)].into_iter().flatten().collect()
}
