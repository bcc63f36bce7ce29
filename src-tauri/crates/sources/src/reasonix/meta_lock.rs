//! Writing BranchMeta under the lock that Reasonix itself takes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fail::fail_point;
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use threadkeep_model::Cause;

use super::branch_meta::{BranchMeta, TITLE, TOKEN};
use crate::reading::files::{folder_of, private_file_options};
use crate::{OwnedTitle, Scope, SourceTitle, TitleError, TitleLock};

const PATIENCE: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Held until dropped. Reasonix gives up after five seconds, so hold it briefly.
pub struct BranchMetaLock {
    transcript: PathBuf,
    /// The same for every write, so that the next holder of the lock can remove what a crash left.
    temporary: PathBuf,
    fallback_title: Option<SourceTitle>,
    locks: Vec<File>,
}

impl BranchMetaLock {
    /// Locks the record of the session whose transcript is `<name>.jsonl`.
    pub fn acquire(transcript: &Path) -> Result<Self, TitleError> {
        let transcript = dunce::canonicalize(transcript)?;
        let beside = |spelling: &[u8], extension: &str| {
            transcript.with_file_name(format!(".{}.meta.{extension}", hex::encode(&Sha256::digest(spelling)[..8])))
        };
        let spelling = transcript.as_os_str().as_encoded_bytes();
        let mut paths = vec![beside(spelling, "lock")];
        if cfg!(windows) {
            // Older builds lower-case the path before hashing it.
            paths.push(beside(transcript.to_string_lossy().to_lowercase().as_bytes(), "lock"));
            paths.dedup();
        }
        let deadline = Instant::now() + PATIENCE;
        let locks = paths.iter().map(|path| lock(path, deadline)).collect::<Result<_, _>>()?;
        let held = Self { temporary: beside(spelling, "tmp"), transcript, fallback_title: None, locks };
        held.remove_temporary()?;
        fail_point!("sidecar.locked");
        Ok(held)
    }

    pub(super) fn with_fallback_title(mut self, title: Option<SourceTitle>) -> Self {
        self.fallback_title = title;
        self
    }

    /// The record as it is now, or the one that a first write would start from.
    pub fn load(&self) -> Result<BranchMeta, TitleError> {
        match Scope::new(folder_of(&self.transcript), []).read_json(&BranchMeta::path_for(&self.transcript)) {
            Ok(Some(record)) => Ok(record),
            Ok(None) => Ok(self.first_record()?),
            Err(problem) if problem.cause == Cause::PermissionDenied => {
                Err(io::Error::from(ErrorKind::PermissionDenied))?
            }
            Err(_) => Err(TitleError::Damaged),
        }
    }

    /// For writers of the transcript or its listing: saves the fields of `record`, however stale its title and token,
    /// and keeps the latest of both.
    pub fn save_projection(&mut self, record: &BranchMeta) -> Result<(), TitleError> {
        self.update(record, None).map(drop)
    }

    /// Saves a whole record. A title in it is honoured, under a new token; without one, the latest stays.
    pub fn save_record(&mut self, record: &BranchMeta) -> Result<(), TitleError> {
        self.update(record, record.title().as_deref()).map(drop)
    }

    fn update(&mut self, fields: &BranchMeta, title: Option<&str>) -> Result<BranchMeta, TitleError> {
        let mut record = self.load()?;
        record.overlay(fields);
        if let Some(title) = title {
            record.set(TITLE, title);
            record.set(TOKEN, new_token());
        }
        self.store(&record)?;
        Ok(record)
    }

    /// Dated by the transcript, so that the session keeps its place in Reasonix's list.
    fn first_record(&self) -> io::Result<BranchMeta> {
        let time = Timestamp::try_from(fs::metadata(&self.transcript)?.modified()?).map_err(io::Error::other)?;
        let mut record = BranchMeta::default();
        record.set("id", self.transcript.file_stem().unwrap_or_default().to_string_lossy());
        record.set("created_at", time.to_string());
        record.set("updated_at", time.to_string());
        Ok(record)
    }

    fn store(&self, record: &BranchMeta) -> io::Result<()> {
        self.replace_with(record).inspect_err(|_| drop(self.remove_temporary()))
    }

    fn replace_with(&self, record: &BranchMeta) -> io::Result<()> {
        let mut file = private_file_options().create_new(true).open(&self.temporary)?;
        file.write_all(record.to_json().as_bytes())?;
        file.sync_all()?;
        drop(file);
        fail_point!("sidecar.written");
        fs::rename(&self.temporary, BranchMeta::path_for(&self.transcript))?;
        fail_point!("sidecar.renamed");
        if cfg!(unix) { File::open(folder_of(&self.transcript))?.sync_all() } else { Ok(()) }
    }

    fn remove_temporary(&self) -> io::Result<()> {
        fs::remove_file(&self.temporary).or_else(|error| if self.temporary.exists() { Err(error) } else { Ok(()) })
    }
}

impl TitleLock for BranchMetaLock {
    fn read(&self) -> Result<OwnedTitle, TitleError> {
        let record = self.load()?;
        let title = record.shown_title(self.fallback_title.clone()).map(|title| title.text);
        Ok(OwnedTitle { title, token: record.token() })
    }

    fn ensure_token(&mut self) -> Result<String, TitleError> {
        let mut record = self.load()?;
        if let Some(token) = record.token() {
            return Ok(token);
        }
        let token = new_token();
        record.set(TOKEN, token.as_str());
        self.store(&record)?;
        Ok(token)
    }

    fn save(&mut self, title: &str) -> Result<String, TitleError> {
        self.update(&BranchMeta::default(), Some(title))?.token().ok_or(TitleError::Damaged)
    }
}

impl Drop for BranchMetaLock {
    /// Closing is not enough while a child process that is just starting shares the descriptor.
    fn drop(&mut self) {
        self.locks.iter().for_each(|file| drop(fs2::FileExt::unlock(file)));
    }
}

fn lock(path: &Path, deadline: Instant) -> Result<File, TitleError> {
    let file = private_file_options().read(true).create(true).truncate(false).open(path)?;
    loop {
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => return Ok(file),
            Err(error) if error.raw_os_error() != fs2::lock_contended_error().raw_os_error() => {
                return Err(error.into());
            }
            Err(_) if Instant::now() >= deadline => return Err(TitleError::Busy),
            Err(_) => std::thread::sleep(POLL_INTERVAL),
        }
    }
}

fn new_token() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
