use std::path::PathBuf;

use super::{Result, Shell, terminal};
use crate::Environment;

/// How to resume a session, as data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResumeCommand {
    pub program: &'static str,
    pub args: Vec<String>,
    /// The working folder.
    pub folder: PathBuf,
    /// What tells the agent of a root that is not its default one.
    pub variables: Vec<(&'static str, String)>,
}

impl ResumeCommand {
    /// One line to paste into `shell`, usually [`Shell::of`] the environment. Nothing runs if the folder is gone.
    pub fn render(&self, shell: Shell) -> Result<String> {
        shell.line(self)
    }

    /// Runs the command in a new window of the user's terminal, and returns once that has started.
    pub fn open_in_terminal(&self, environment: &Environment) -> Result<()> {
        terminal::open(self, environment)
    }
}
