//! Telling from `stat` alone whether files changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use threadkeep_sources::{change_mark, time_until_quiet};
use xxhash_rust::xxh3::Xxh3Default;

/// A session's files at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Observation {
    pub stamp: i64,
    /// Of the first file; `None` if it is gone.
    pub transcript: Option<FileState>,
}

#[derive(Debug, Clone, Copy)]
pub struct FileState {
    pub identity: i64,
    pub bytes: u64,
    /// Unix milliseconds.
    pub modified: i64,
}

pub fn observe(seed: i64, files: &[PathBuf]) -> Observation {
    let mut hasher = Xxh3Default::new();
    hasher.update(&seed.to_le_bytes());
    let mut transcript = None;
    for (index, file) in files.iter().enumerate() {
        let metadata = std::fs::metadata(file).ok();
        let marks = metadata.as_ref().map_or([0; 4], |metadata| {
            [metadata.len().cast_signed(), nanoseconds(metadata.modified()), identity(metadata), change_mark(metadata)]
        });
        marks.iter().for_each(|mark| hasher.update(&mark.to_le_bytes()));
        if index == 0 {
            // The stamp changes by itself when the file goes quiet, which brings about the read that checks all of it.
            if metadata.as_ref().and_then(time_until_quiet).is_some() {
                hasher.update(b"restless");
            }
            let [bytes, modified, identity, _] = marks;
            transcript =
                metadata.map(|_| FileState { identity, bytes: bytes.cast_unsigned(), modified: modified / 1_000_000 });
        }
    }
    Observation { stamp: hasher.digest().cast_signed() | 1, transcript }
}

/// Stays the same while a file is appended to, and changes when it is replaced.
pub fn file_identity(path: &Path) -> Option<i64> {
    std::fs::metadata(path).ok().map(|metadata| identity(&metadata))
}

pub fn identity(metadata: &Metadata) -> i64 {
    // Inode numbers are reused at once, so the birth time is mixed in.
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(metadata).cast_signed().rotate_left(32)
        ^ nanoseconds(metadata.created());
    #[cfg(not(unix))]
    return nanoseconds(metadata.created());
}

fn nanoseconds(time: std::io::Result<SystemTime>) -> i64 {
    time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).map_or(0, |since| since.as_nanos() as i64)
}
