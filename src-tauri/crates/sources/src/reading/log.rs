//! A file that usually only grows, read on from where the last read stopped.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use threadkeep_model::Problem;
use xxhash_rust::xxh3::xxh3_64;

use super::files::io_problem;
use super::lines::{Cursor, Fault, Lines};
use crate::{ReadError, Scope};

const FINGERPRINT_WINDOW: u64 = 4096;
const READ_BUFFER: u64 = 256 << 10;

/// A cursor, with enough about the file to tell growth from any other change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position {
    cursor: Cursor,
    fingerprint: u64,
    stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Option<u64>,
    inode: u64,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        let age = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Self { size: metadata.len(), modified: age.map(|age| age.as_nanos() as u64), inode }
    }
}

pub struct Log<'a> {
    pub path: &'a Path,
    pub file: File,
    /// As the file was when opened. What is appended later belongs to the next read.
    pub stamp: Stamp,
    pub cursor: Cursor,
    pub problems: Vec<Problem>,
}

impl<'a> Log<'a> {
    pub fn open(scope: &Scope, path: &'a Path) -> Result<Self, Problem> {
        let file = scope.open(path)?;
        let stamp = Stamp::from(&file.metadata().map_err(|error| io_problem(path, &error))?);
        Ok(Self { path, file, stamp, cursor: Cursor::default(), problems: Vec::new() })
    }

    /// Fails with `Rewritten` unless the file still holds what `position` covered.
    pub fn resume(scope: &Scope, path: &'a Path, position: Option<&Position>) -> Result<Self, ReadError> {
        let mut log = Self::open(scope, path)?;
        let Some(Position { cursor, fingerprint, stamp }) = position else { return Ok(log) };
        log.cursor = *cursor;
        let may_be_append = log.stamp.size != stamp.size && log.stamp.inode == stamp.inode && !log.is_compressed();
        let is_intact = (log.stamp == *stamp || may_be_append)
            && log.stamp.size >= cursor.offset
            && log.position()?.fingerprint == *fingerprint;
        if is_intact { Ok(log) } else { Err(ReadError::Rewritten) }
    }

    /// Gives `take` each record from the cursor on, with the offset of its line. A `.zst` file is unpacked.
    pub fn records(&mut self, mut take: impl FnMut(&str, u64) -> Result<(), Fault>) -> Result<(), ReadError> {
        self.read(|record, offset, _| take(record, offset))
    }

    /// Gives `take` each record with the problems just before it, so that they can be marked in their place. Only
    /// those after the last record stay in `problems`.
    pub fn records_and_problems(
        &mut self,
        mut take: impl FnMut(&str, &[Problem]) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let mut given = 0;
        let outcome =
            self.read(|record, _, problems| take(record, &problems[std::mem::replace(&mut given, problems.len())..]));
        self.problems.drain(..given);
        outcome
    }

    fn read(&mut self, take: impl FnMut(&str, u64, &[Problem]) -> Result<(), Fault>) -> Result<(), ReadError> {
        let remaining = self.stamp.size - self.cursor.offset;
        if remaining == 0 {
            return Ok(());
        }
        let (path, is_compressed) = (self.path, self.is_compressed());
        self.file.seek(SeekFrom::Start(self.cursor.offset)).map_err(|error| io_problem(path, &error))?;
        let input = (&self.file).take(remaining);
        let lines = Lines { path, cursor: &mut self.cursor, problems: &mut self.problems, take };
        if !is_compressed {
            return lines.read(BufReader::with_capacity(remaining.min(READ_BUFFER) as usize, input));
        }
        let unpacked = zstd::Decoder::new(input).map_err(|error| io_problem(path, &error))?;
        let outcome = lines.read(BufReader::with_capacity(READ_BUFFER as usize, unpacked));
        self.cursor.offset = self.stamp.size;
        outcome
    }

    /// The first record in which `find` finds something.
    pub fn find<T>(&mut self, mut find: impl FnMut(&str) -> Result<Option<T>, Fault>) -> Result<Option<T>, ReadError> {
        let mut found = None;
        self.records(|record, _| {
            found = find(record)?;
            if found.is_some() { Err(Fault::Enough) } else { Ok(()) }
        })?;
        self.rewind();
        Ok(found)
    }

    pub fn rewind(&mut self) {
        self.cursor = Cursor::default();
        self.problems.clear();
    }

    pub fn position(&self) -> Result<Position, Problem> {
        let fingerprint = self.fingerprint().map_err(|error| io_problem(self.path, &error))?;
        Ok(Position { cursor: self.cursor, fingerprint, stamp: self.stamp })
    }

    fn fingerprint(&self) -> io::Result<u64> {
        let window = self.cursor.offset.min(FINGERPRINT_WINDOW);
        let mut bytes = Vec::with_capacity(2 * window as usize);
        for start in [0, self.cursor.offset - window] {
            (&self.file).seek(SeekFrom::Start(start))?;
            (&self.file).take(window).read_to_end(&mut bytes)?;
        }
        Ok(xxh3_64(&bytes))
    }

    fn is_compressed(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "zst")
    }
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self::Unreadable(problem)
    }
}
