//! Everything that goes from Threadkeep back to an agent: files, titles, whole sessions and the command to resume them.
//!
//! # Fail points
//! With the `failpoints` feature, each of [`FAIL_POINTS`] can stop the process. Repeating the call then finishes the
//! work, and leaves no temporary file.

mod claude_code;
mod codex;
mod command;
mod continuation;
mod error;
pub mod files;
mod gemini_cli;
mod in_use;
mod listing;
mod opencode;
mod program;
mod reasonix;
mod shell;
mod terminal;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use command::ResumeCommand;
pub use continuation::{Continued, LeftOut, NewSession};
pub use error::{Error, Result};
pub use shell::Shell;
use threadkeep_model::Agent;

use self::files::Creation;
use crate::{Environment, Found, Scope};

pub const FAIL_POINTS: &[&str] = &[
    // A new file: its temporary twin is empty, is complete, has taken its name.
    "handback.create.opened",
    "handback.create.written",
    "handback.create.published",
    // Around the one write that adds a title to a log.
    "handback.append.opened",
    "handback.append.written",
    // Reasonix's manifest, before and after the new one takes its place.
    "handback.replace.written",
    "handback.replace.published",
    "handback.rename.ready",
    "handback.rename.done",
    "handback.remove.ready",
    "handback.remove.done",
    // Around a write that the agent's own program makes for us.
    "handback.program.ready",
    "handback.program.done",
    // A new session exists, and is not yet titled or read back.
    "handback.continue.written",
];

/// `None` for sources that no agent takes back, such as exports.
pub fn of(agent: Agent) -> Option<&'static dyn Handback> {
    match agent {
        Agent::ClaudeCode => Some(&crate::claude_code::ClaudeCode),
        Agent::Codex => Some(&crate::codex::Codex),
        Agent::Reasonix => Some(&crate::reasonix::Reasonix),
        Agent::GeminiCli => Some(&crate::gemini_cli::GeminiCli),
        Agent::OpenCode => Some(&crate::opencode::OpenCode),
        Agent::ChatGpt | Agent::ClaudeAi | Agent::Threadkeep => None,
    }
}

/// One agent's ways of taking things back. `scope` and `found` are those of [`crate::Source::discover`].
pub trait Handback: Sync {
    /// Whether the agent deletes old sessions by default.
    fn expires_sessions(&self) -> bool {
        false
    }

    /// The existing regular files that hold this session, the transcript first, with side folders expanded (so
    /// subagents' transcripts may be among them). Never credentials, links or a database of many sessions.
    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf>;

    /// Existing files that the session needs in order to resume, and that others may need too: markers of its
    /// project, shared blobs, the start of a fork. Keep and put them back with the session, but never remove them.
    fn support_files(&self, _scope: &Scope, _found: &Found) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Creates a kept file again, dated so that the agent does not sweep it at once; its bytes may thus differ.
    /// An existing file stays as it is. Put support files back first and the transcript last.
    fn put_back(&self, scope: &Scope, path: &Path, content: &mut dyn Read) -> Result<Creation> {
        files::create(scope, path, content)
    }

    /// Exactly the files to give to [`files::remove`], or why the session must stay. All are among `own_files`,
    /// in that order: remove them from the last, so that the session is found until all of it is gone.
    fn removable_files(&self, scope: &Scope, found: &Found, environment: &Environment) -> Result<Vec<PathBuf>>;

    /// The command that resumes the session in `folder`. Refused if that folder is missing. OpenCode and Reasonix
    /// are tied to the folder in which a session began; the command then names that one, while it exists.
    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand>;

    /// Whether `deliver_title` can ever succeed for this session. Not so where [`Found::owns_title`].
    fn takes_title(&self, _found: &Found) -> bool {
        false
    }

    /// Makes the agent's own list show `title`; an empty one clears it, except in Codex, which
    /// refuses. The reader then reports exactly that text. May run the agent's program for some seconds.
    fn deliver_title(&self, _scope: &Scope, _found: &Found, _title: &str, _environment: &Environment) -> Result<()> {
        Err(Error::NO_TITLE)
    }

    /// The `(from, to)` pairs for [`files::rename`] that file the session under the project `folder`, the transcript
    /// last. Empty when it is there already, and for agents whose resume command carries the folder.
    fn relink_plan(&self, _scope: &Scope, _found: &Found, _folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        Ok(Vec::new())
    }

    /// Writes a conversation as a new session of this agent, reads it back and compares. The root need not exist.
    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued>;
}
