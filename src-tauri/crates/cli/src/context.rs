//! What every command needs: the library, a way to print, and people's names for sessions and workspaces.

use std::io::Write;

use serde::Serialize;
use threadkeep_core::{Client, Interface, Library};
use threadkeep_model::api::*;
use threadkeep_model::{Error, ErrorCode};

use crate::arguments::Filter;
use crate::{progress, terminal};

const CANDIDATES_SHOWN: usize = 20;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    Api(Error),
    /// A name that fits several things, with one line for each.
    Ambiguous(Vec<String>),
    /// With lines that say more than an error may.
    Explained(Error, Vec<String>),
    /// The command has printed what went wrong.
    Reported,
    Output(std::io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Api(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Output(error)
    }
}

impl Failure {
    pub fn report(self, json: bool) {
        let (error, candidates) = match self {
            Self::Api(error) => (error, Vec::new()),
            Self::Ambiguous(candidates) => (ErrorCode::AmbiguousTarget.because("That name fits several:"), candidates),
            Self::Explained(error, lines) => (error, lines),
            Self::Output(error) => return eprintln!("threadkeep: {error}"),
            Self::Reported => return,
        };
        if json {
            let _ = writeln!(std::io::stdout(), "{}", serde_json::json!({ "error": error }));
        }
        eprintln!("threadkeep: {error}");
        candidates.iter().take(CANDIDATES_SHOWN).for_each(|candidate| eprintln!("  {candidate}"));
        if candidates.len() > CANDIDATES_SHOWN {
            eprintln!("  and {} more", candidates.len() - CANDIDATES_SHOWN);
        }
    }
}

pub struct Context {
    pub library: Library,
    pub client: Client,
    pub json: bool,
}

impl Context {
    pub fn new(library: Library, json: bool) -> Self {
        Self { client: library.client(Interface::Cli), library, json }
    }

    /// Prints `value` as JSON, or the lines that describe it.
    pub fn print<T: Serialize>(&self, value: &T, describe: impl FnOnce(&T) -> Vec<String>) -> Outcome {
        let mut out = std::io::BufWriter::new(std::io::stdout().lock());
        let lines = if self.json { vec![terminal::json(value)?] } else { describe(value) };
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        Ok(out.flush()?)
    }

    pub fn with_progress<T>(&self, label: &'static str, work: impl FnOnce() -> Result<T, Error>) -> Outcome<T> {
        Ok(progress::during(&self.client, label, work)?)
    }

    /// For catching up before a command. What the library already holds is still of use on a full or read-only disk.
    pub fn catch_up(&self, label: &'static str, work: impl FnOnce() -> Result<(), Error>) -> Outcome {
        match self.with_progress(label, work) {
            Err(Failure::Api(error)) if error.session_code == ErrorCode::OperationFailed => {
                eprintln!("threadkeep: {label} failed, so some conversations may be missing here. {error}");
                Ok(())
            }
            outcome => outcome,
        }
    }

    pub fn target(&self, name: &str) -> Outcome<Target> {
        if let Some(topic) = name.strip_prefix("topic:") {
            return Ok(Target { topic_id: Some(topic.to_owned()), ..Target::default() });
        }
        let path = std::path::Path::new(name);
        let is_path = name.contains(std::path::is_separator) || path.extension().is_some();
        let mut called = if is_path && path.exists() { Vec::new() } else { self.library.sessions_called(name)? };
        match called.len() {
            0 if is_path || path.exists() => Ok(Target::by_path(std::path::absolute(path)?.to_string_lossy())),
            0 => Err(Error::from(ErrorCode::TargetNotFound).into()),
            1 => Ok(called.remove(0).target),
            _ => Err(Failure::Ambiguous(self.session_rows(&called)?)),
        }
    }

    pub fn session_rows(&self, sessions: &[SessionSummary]) -> Outcome<Vec<String>> {
        let workspaces = self.workspaces()?;
        let row = |session: &SessionSummary| {
            let workspace = workspaces.iter().find(|workspace| workspace.workspace_id == session.workspace_id);
            terminal::session_row(session, workspace.map_or("", |workspace| &workspace.name))
        };
        Ok(sessions.iter().map(row).collect())
    }

    pub fn workspaces(&self) -> Outcome<Vec<Workspace>> {
        Ok(self.client.list_workspaces(ListWorkspaces::default())?.workspaces)
    }

    pub fn find_workspace(&self, name: &str) -> Outcome<Option<String>> {
        let mut called = self.workspaces()?;
        let is_id = called.iter().any(|workspace| workspace.workspace_id == name);
        called.retain(|workspace| {
            if is_id { workspace.workspace_id == name } else { workspace.name.to_lowercase() == name.to_lowercase() }
        });
        match called.len() {
            0 | 1 => Ok(called.pop().map(|workspace| workspace.workspace_id)),
            _ => Err(Failure::Ambiguous(called.iter().map(terminal::workspace_row).collect())),
        }
    }

    pub fn workspace(&self, name: &str) -> Outcome<String> {
        Ok(self.find_workspace(name)?.ok_or(ErrorCode::TargetNotFound.because("That workspace was not found."))?)
    }

    pub fn filter(&self, filter: &Filter) -> Outcome<SessionFilter> {
        let workspace_id = filter.workspace.as_deref().map(|name| self.workspace(name)).transpose()?;
        Ok(SessionFilter { lifecycle: filter.lifecycle, workspace_id, agent: filter.agent, ..Default::default() })
    }
}

/// A path from the command line as the API takes it.
pub fn absolute(path: &std::path::Path) -> Outcome<String> {
    Ok(std::path::absolute(path)?.to_string_lossy().into_owned())
}
