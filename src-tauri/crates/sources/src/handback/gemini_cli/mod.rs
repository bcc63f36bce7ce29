//! Gemini CLI files sessions by project, and sweeps them by the date inside the file.

mod project;
mod write;

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use serde_json::value::RawValue;

use super::command::{id_of, project_folder, text_of, unusual_root};
use super::files::{self, Creation};
use super::listing::regular_files;
use super::{Continued, Error, Handback, NewSession, Result, ResumeCommand, continuation, in_use};
use crate::gemini_cli::GeminiCli;
use crate::gemini_cli::discover::is_document;
use crate::gemini_cli::results::TOOL_OUTPUTS;
use crate::reading::files::{file_name, folder_of};
use crate::reading::json::Fields;
use crate::{Environment, Found, Scope};

const CHATS: &str = "chats";

impl Handback for GeminiCli {
    fn expires_sessions(&self) -> bool {
        true
    }

    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let Some(place) = place_of(&found.path) else { return Vec::new() };
        let copies = [found.path.clone()].into_iter().chain(found.aliases.iter().map(PathBuf::from));
        // A copy under another key shares these with its original.
        let id = id_of(found).ok().filter(|id| *id == found.key);
        let side = id.into_iter().flat_map(|id| {
            let named = format!("session-{id}");
            let plans = uuid::Uuid::try_parse(id).is_ok().then(|| place.join(id));
            let log = place.join("logs").join(format!("{named}.jsonl"));
            [place.join(CHATS).join(id), place.join(TOOL_OUTPUTS).join(named), log].into_iter().chain(plans)
        });
        regular_files(scope, copies.filter(|path| place_of(path).is_some()).chain(side))
    }

    fn support_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        regular_files(scope, place_of(&found.path).map(|place| place.join(project::MARKER)))
    }

    fn put_back(&self, scope: &Scope, path: &Path, content: &mut dyn Read) -> Result<Creation> {
        let is_marker = path.ends_with(project::MARKER);
        if !is_marker && !is_listed(path) {
            return files::create(scope, path, content);
        }
        let now = format!("{:.3}", Timestamp::now());
        if !is_marker && !is_document(path) {
            // The file may end in half a line, and Gemini CLI passes over an empty one.
            let fresh = format!("\n{}\n", json!({ "$set": { "lastUpdated": now } }));
            return files::create(scope, path, &mut content.chain(Cursor::new(fresh)));
        }
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        if is_marker {
            project::mark(scope, folder_of(path), String::from_utf8_lossy(&bytes).trim())
        } else {
            files::create(scope, path, &mut Cursor::new(redated(&bytes, &now).unwrap_or(bytes)))
        }
    }

    fn removable_files(&self, scope: &Scope, found: &Found, _: &Environment) -> Result<Vec<PathBuf>> {
        // Gemini CLI notes nowhere which session it has open, so any run in the project may be this one.
        if found.facts.project.as_ref().is_some_and(|project| in_use::runs_in("gemini", Path::new(project))) {
            return Err(Error::Busy("Gemini CLI is running in this project. Close it first."));
        }
        Ok(self.own_files(scope, found))
    }

    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand> {
        if !is_listed(&found.path) {
            return Err(Error::SUBAGENT);
        }
        let root = unusual_root(self, scope, env);
        // The variable names a home, so it cannot lead to a root of any other name.
        let home = root.filter(|root| root.ends_with(".gemini")).map(folder_of);
        let place = project::existing_place(scope, text_of(&project_folder(folder)?)?);
        let is_in_reach = root.is_some() == home.is_some() && place.as_deref() == place_of(&found.path);
        // An id is looked up only in the current project. From any other, the file is imported as a copy.
        let args = match id_of(found) {
            Ok(id) if is_in_reach && id == found.key => ["--resume", id],
            _ => ["--session-file", text_of(&found.path)?],
        };
        ResumeCommand::new("gemini", &args, folder)?.with("GEMINI_CLI_HOME", home)
    }

    /// An older version's document is rewritten whole by its agent, which would lose the title or worse.
    fn takes_title(&self, found: &Found) -> bool {
        is_listed(&found.path) && !is_document(&found.path)
    }

    fn deliver_title(&self, scope: &Scope, found: &Found, title: &str, _: &Environment) -> Result<()> {
        if !self.takes_title(found) {
            return Err(Error::NO_TITLE);
        }
        files::append_line(scope, &found.path, &json!({ "$set": { "summary": title } }))
    }

    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued> {
        continuation::run(self, scope, session, environment)
    }
}

/// The project's folder under `tmp`, for a session or a subagent in it.
fn place_of(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().skip(1).take(2).find(|folder| folder.ends_with(CHATS))?.parent()
}

/// Whether Gemini CLI lists, and so sweeps, this file.
fn is_listed(path: &Path) -> bool {
    folder_of(path).ends_with(CHATS) && file_name(path).starts_with("session-")
}

/// A document with a new `lastUpdated`, and every other value byte for byte.
fn redated(document: &[u8], now: &str) -> Option<Vec<u8>> {
    let Fields::<&RawValue>(fields) = serde_json::from_slice(document).ok()?;
    let others = fields.iter().filter(|(name, _)| name != "lastUpdated");
    let lines: String = others.map(|(name, value)| format!(",\n  {}: {value}", json!(name))).collect();
    Some(format!("{{\n  \"lastUpdated\": \"{now}\"{lines}\n}}").into_bytes())
}
