//! Claude Code has no index: a session is its files, filed under the slug of a project folder.

mod slug;
mod write;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::command::{checked_id, project_folder, text_of, unusual_root};
use super::listing::{children, regular_files};
use super::{Continued, Error, Handback, NewSession, Result, ResumeCommand, continuation, files, in_use};
use crate::claude_code::ClaudeCode;
use crate::claude_code::discover::{PROJECTS, is_agent_file, side_file};
use crate::reading::files::{file_name, folder_of};
use crate::{Environment, Found, Scope};

impl Handback for ClaudeCode {
    fn expires_sessions(&self) -> bool {
        true
    }

    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let transcript = found.path.clone();
        match session_id(found) {
            Ok(id) => {
                let side_folders = [transcript.with_extension(""), scope.root.join("file-history").join(id)];
                regular_files(scope, [transcript].into_iter().chain(side_folders))
            }
            Err(_) if is_transcript(&transcript) => regular_files(scope, [transcript, side_file(&found.path)]),
            Err(_) => Vec::new(),
        }
    }

    fn removable_files(&self, scope: &Scope, found: &Found, _: &Environment) -> Result<Vec<PathBuf>> {
        // A subagent's key starts with its parent's id.
        let owner = found.key.split(['/', '@']).next().unwrap_or_default();
        if is_open(scope, owner) { Err(Error::IN_USE) } else { Ok(self.own_files(scope, found)) }
    }

    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand> {
        ResumeCommand::new("claude", &["--resume", checked_id(session_id(found)?)?], folder)?
            .with("CLAUDE_CONFIG_DIR", unusual_root(self, scope, env))
    }

    fn takes_title(&self, found: &Found) -> bool {
        session_id(found).is_ok()
    }

    fn deliver_title(&self, scope: &Scope, found: &Found, title: &str, _: &Environment) -> Result<()> {
        let id = session_id(found).map_err(|_| Error::NO_TITLE)?;
        // A running session adopts the title, but one line must not land inside another.
        if files::tail(scope, &found.path, 1)? != b"\n" && is_open(scope, id) {
            return Err(Error::IN_USE);
        }
        files::append_line(scope, &found.path, &title_record(id, title))
    }

    fn relink_plan(&self, scope: &Scope, found: &Found, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        // A subagent moves with its parent's folder.
        let Ok(id) = session_id(found) else { return Ok(Vec::new()) };
        let project = project_place(scope, text_of(&project_folder(folder)?)?);
        if project == folder_of(&found.path) {
            return Ok(Vec::new());
        }
        scope.open(&found.path)?;
        if is_open(scope, id) {
            return Err(Error::IN_USE);
        }
        let present = [found.path.with_extension(""), found.path.clone()].into_iter().filter(|it| files::exists(it));
        let plan: Vec<_> = present.map(|from| (from.clone(), project.join(file_name(&from)))).collect();
        if plan.iter().any(|(_, to)| files::exists(to)) { Err(Error::NAME_TAKEN) } else { Ok(plan) }
    }

    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued> {
        continuation::run(self, scope, session, environment)
    }
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The file's name is the id that counts, whatever its records say.
fn session_id(found: &Found) -> Result<&str> {
    let name = file_name(&found.path);
    name.strip_suffix(".jsonl").filter(|id| !id.starts_with('.') && !is_agent_file(name)).ok_or(Error::SUBAGENT)
}

/// Where Claude Code files the sessions of a folder, with links resolved.
fn project_place(scope: &Scope, folder: &str) -> PathBuf {
    let projects = Scope::new(&scope.root.join(PROJECTS), []).root;
    Scope::new(&projects.join(slug::of(folder)), []).root
}

fn title_record(id: &str, title: &str) -> Value {
    json!({ "type": "custom-title", "customTitle": title, "sessionId": id })
}

/// Each running process notes its session in `sessions/<pid>.json`. A crash leaves the note behind.
fn is_open(scope: &Scope, id: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Process {
        pid: u32,
        session_id: String,
    }
    let notes = children(&scope.root.join("sessions")).into_iter().filter(|path| file_name(path).ends_with(".json"));
    let mut processes = notes.filter_map(|path| scope.read_json::<Process>(&path).ok().flatten());
    processes.any(|process| process.session_id == id && in_use::is_running(process.pid))
}
