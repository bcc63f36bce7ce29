//! What an agent's module gives the library.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use threadkeep_model::{Agent, Message, Problem, TitleOrigin, TurnEnd, Usage};

use crate::{Environment, Scope};

pub trait Source: Sync {
    fn agent(&self) -> Agent;

    /// Raise it when a fix changes what `read` yields; sessions already read are then rebuilt.
    fn version(&self) -> u32;

    /// Where this agent keeps its data, whether or not it exists yet.
    fn roots(&self, environment: &Environment) -> Vec<PathBuf>;

    /// The fixed folders under a root that hold conversations. Each may be a link, and is watched recursively.
    fn folders(&self, root: &Path) -> Vec<PathBuf>;

    /// Files shared by many sessions whose change alters what `discover` says (name indexes, registries).
    /// Called before every operation, so it must be about as cheap as a `stat`.
    fn catalog_files(&self, root: &Path, environment: &Environment) -> Vec<PathBuf>;

    /// Lists the sessions under a root. Runs at every start, so it opens no transcript that it can avoid opening.
    fn discover(&self, scope: &Scope, environment: &Environment) -> Discovery;

    /// Streams a session into `sink`: all of it, or with a checkpoint only what was added since.
    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult;

    /// Locks the file that is this session's title authority. Only called where [`Found::owns_title`].
    fn lock_title(&self, _found: &Found) -> Result<Box<dyn TitleLock>, TitleError> {
        Err(TitleError::Io(std::io::ErrorKind::Unsupported.into()))
    }
}

#[derive(Debug, Default)]
pub struct Discovery {
    pub sessions: Vec<Found>,
    pub problems: Vec<Problem>,
}

/// A session as discovery sees it. It is read again whenever this value or one of its `files` changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Found {
    /// The agent's own id, plus the head and the folder where the id alone is not unique. Survives a move of the file.
    pub key: String,
    /// The session's file or folder, with symlinks resolved.
    pub path: PathBuf,
    /// Tells apart the sessions of one file; such a session is addressed as `path#fragment`.
    pub fragment: Option<String>,
    /// Other addresses of the same session: an earlier file, or the bare path of a file's main session.
    pub aliases: Vec<String>,
    /// The session's own files, which need not all exist. The first is the transcript; it exists.
    pub files: Vec<PathBuf>,
    /// Changes with the session where `files` do not show it, as when they hold other sessions too.
    pub revision: u64,
    /// The agent's file, not the library, decides this session's title until it is adopted.
    pub owns_title: bool,
    /// What shared files say. `read` starts from these and returns the final facts.
    pub facts: Facts,
}

impl Found {
    /// The `sessionPath` of this session.
    pub fn address(&self) -> Cow<'_, str> {
        let path = self.path.to_string_lossy();
        match &self.fragment {
            Some(fragment) => format!("{path}#{fragment}").into(),
            None => path,
        }
    }
}

/// What is known about a session besides its messages. `None` means "not known", and erases nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub title: Option<SourceTitle>,
    /// The title authority's current token, if it has one.
    pub title_token: Option<String>,
    pub project: Option<String>,
    pub model: Option<String>,
    pub topic_id: Option<String>,
    /// Unix milliseconds, from the records and not from the file's times.
    pub created_at: Option<i64>,
    pub updated_at: Option<i64>,
    /// Archived or soft-deleted in its agent.
    pub archived: bool,
    pub pinned: bool,
    pub parent: Option<SourceParent>,
    /// The key of the session that the agent made from this one by import or migration.
    pub successor: Option<String>,
    /// Never a row of its own, such as an automatic conflict copy, unless it has messages that `successor` lacks.
    pub unlisted: bool,
}

/// An empty `text` says that the title was cleared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceTitle {
    pub text: String,
    pub origin: TitleOrigin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SourceParent {
    /// `call_id` is the parent's tool call that started this subagent.
    Subagent {
        key: String,
        call_id: Option<String>,
    },
    Fork {
        key: String,
    },
}

/// Receives a session in reading order.
pub trait Sink {
    /// A message seen before with the same id is replaced in place. On `Break`, return [`ReadError::Stopped`].
    fn message(&mut self, message: Message) -> ControlFlow<()>;

    /// Like `message`, for one whose spilled content could not be read: it never replaces a stored version.
    fn partial_message(&mut self, message: Message) -> ControlFlow<()>;

    /// Marks a message, of this read or an earlier one, as rewound or removed. Sending it again revives it.
    fn retract(&mut self, message_id: &str);

    fn turn_end(&mut self, end: TurnEnd);

    /// The latest value for a response id counts. The id is the same in every file that copies the response.
    fn usage(&mut self, response_id: &str, model: Option<&str>, usage: Usage);

    /// Something was skipped; the rest is still read.
    fn problem(&mut self, problem: Problem);

    /// Only prompts and facts are wanted, and a full read will follow. A reader may then skip replies and checksums.
    fn is_survey(&self) -> bool {
        false
    }
}

pub type ReadResult = Result<Reading, ReadError>;

#[derive(Debug, Default)]
pub struct Reading {
    /// Complete, also after a read from a checkpoint.
    pub facts: Facts,
    /// Where and how to go on. Small whatever the session's size, and free of conversation text but for its title.
    pub checkpoint: Option<Vec<u8>>,
    /// Automatic titles for whichever of this agent's sessions holds a message: `(message id, title)`.
    pub titles_by_message: Vec<(String, String)>,
}

#[derive(Debug)]
pub enum ReadError {
    /// What the checkpoint covered is no longer what the file holds. The library reads it again from the start.
    Rewritten,
    /// The new records cannot be applied as an append (a rewind, say). The library reads it again from the start.
    NeedsFullRead,
    Unreadable(Problem),
    /// The sink asked to stop.
    Stopped,
}

/// The agent's own cross-process lock on a session's title, held until dropped.
pub trait TitleLock {
    /// The title and token, read under the lock.
    fn read(&self) -> Result<OwnedTitle, TitleError>;

    /// Gives the record a token if it has none, and returns it either way.
    fn ensure_token(&mut self) -> Result<String, TitleError>;

    /// Saves a title under a new random token, and returns that token.
    fn save(&mut self, title: &str) -> Result<String, TitleError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnedTitle {
    /// The same value that `read` would put in [`Facts::title`].
    pub title: Option<String>,
    pub token: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum TitleError {
    #[error("the agent holds the title lock")]
    Busy,
    #[error("the title record is damaged")]
    Damaged,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
