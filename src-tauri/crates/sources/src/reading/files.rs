//! Opening an agent's files without leaving its folders and without blocking.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde::de::DeserializeOwned;
use threadkeep_model::{Cause, Problem};

use super::json;
use crate::Scope;

/// The most bytes of one line, one side file or one commit.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

impl Scope {
    /// Opens a regular file that lies inside this scope. One that does not exist is a `MissingPiece`.
    pub fn open(&self, path: &Path) -> Result<File, Problem> {
        let resolved = dunce::canonicalize(path).map_err(|error| io_problem(path, &error))?;
        if !self.contains(&resolved) {
            return Err(Problem::new(path, Cause::LinkLeadsOutside));
        }
        let file = plain_file_options().read(true).open(resolved).map_err(|error| io_problem(path, &error))?;
        let is_file = file.metadata().map_err(|error| io_problem(path, &error))?.is_file();
        if is_file { Ok(file) } else { Err(Problem::new(path, Cause::NotAFile)) }
    }

    pub(crate) fn read_whole(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let mut file = self.open(path)?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_RECORD_BYTES as u64) {
            return Err(Problem::new(path, Cause::RecordTooLarge));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| io_problem(path, &error))?;
        Ok(bytes)
    }

    pub(crate) fn read_text(&self, path: &Path) -> Result<String, Problem> {
        self.read_whole(path).map(json::lossy)
    }

    /// A JSON document that need not exist.
    pub(crate) fn read_json<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>, Problem> {
        let Some(bytes) = optional(self.read_whole(path))? else { return Ok(None) };
        let parsed = contained(path, || serde_json::from_str(&json::decode(&bytes)))?;
        parsed.map_err(|_| Problem::new(path, Cause::BrokenRecord))
    }
}

/// A panic while `work` parses a file costs that file alone, also where many are opened to list them.
pub fn contained<T>(path: &Path, work: impl FnOnce() -> T) -> Result<T, Problem> {
    let work = AssertUnwindSafe(|| {
        fail::fail_point!(&format!("parse {}", path.display()));
        work()
    });
    catch_unwind(work).map_err(|_| Problem::new(path, Cause::ReaderFault))
}

/// Options that neither wait for a named pipe's other end nor follow a link.
pub fn plain_file_options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOFOLLOW);
    options
}

/// Plain options for writing a file that only the user may read.
pub fn private_file_options() -> OpenOptions {
    let mut options = plain_file_options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn io_problem(path: &Path, error: &io::Error) -> Problem {
    let is_missing = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
    Problem::new(path, if is_missing { Cause::MissingPiece } else { error.into() })
}

/// For a file whose absence is no problem.
pub fn optional<T>(result: Result<T, Problem>) -> Result<Option<T>, Problem> {
    match result {
        Err(problem) if problem.cause == Cause::MissingPiece => Ok(None),
        other => other.map(Some),
    }
}

/// The components of a path that an agent recorded, perhaps on another system, last first.
pub fn recorded_components(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|component| !component.is_empty())
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
