//! A file that usually only grows, read on from where the last read stopped.

use std::fs::{File, Metadata};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Problem};
use xxhash_rust::xxh3::xxh3_64;

use super::bulk::Places;
use super::digest::{Digest, Digesting};
use super::files::{MAX_RECORD_BYTES, contained, io_problem};
use super::lines::{Cursor, Fault, Lines};
use super::stamp::{Stamp, change_mark, time_until_quiet};
use crate::{ReadError, Scope};

const FINGERPRINT_WINDOW: u64 = 4096;
const READ_BUFFER: u64 = 256 << 10;
/// What is sought is usually the first record.
const SEARCH_BUFFER: u64 = 16 << 10;
/// How many times its size a compressed file may unpack to, once that is more than one record's limit.
const MAX_EXPANSION: u64 = 1000;

/// A cursor, with enough about the file to tell growth from any other change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position {
    cursor: Cursor,
    /// Of the first and last bytes before the cursor.
    fingerprint: u64,
    /// Of all of them.
    digest: Digest,
    stamp: Stamp,
    /// The file's change mark, if it was then known to match the digest.
    checked_at: Option<i64>,
}

pub struct Log<'a> {
    pub path: &'a Path,
    pub file: File,
    /// As the file was when opened. What is appended later belongs to the next read.
    pub stamp: Stamp,
    pub cursor: Cursor,
    pub problems: Vec<Problem>,
    metadata: Metadata,
    /// It may lag behind the cursor.
    digest: Digest,
    /// All that was read is known to be in the file as it is now.
    is_checked: bool,
}

impl<'a> Log<'a> {
    pub fn open(scope: &Scope, path: &'a Path) -> Result<Self, Problem> {
        let file = scope.open(path)?;
        let metadata = file.metadata().map_err(|error| io_problem(path, &error))?;
        let (stamp, (cursor, problems, digest)) = (Stamp::from(&metadata), Default::default());
        Ok(Self { path, file, stamp, cursor, problems, metadata, digest, is_checked: true })
    }

    /// Fails with `Rewritten` unless the file still holds what `position` covered.
    pub fn resume(scope: &Scope, path: &'a Path, position: Option<&Position>) -> Result<Self, ReadError> {
        let mut log = Self::open(scope, path)?;
        let Some(position) = position else { return Ok(log) };
        (log.cursor, log.digest) = (position.cursor, position.digest);
        let is_intact = log.holds(position).map_err(|error| io_problem(path, &error))?;
        if is_intact { Ok(log) } else { Err(ReadError::Rewritten) }
    }

    fn holds(&mut self, Position { cursor, fingerprint, digest, stamp, checked_at }: &Position) -> io::Result<bool> {
        let is_same = self.stamp == *stamp;
        let may_be_append = self.stamp.size != stamp.size && self.stamp.inode == stamp.inode && !self.is_compressed();
        if !(is_same || may_be_append) || self.stamp.size < cursor.offset || self.fingerprint()? != *fingerprint {
            return Ok(false);
        }
        if is_same && *checked_at == Some(change_mark(&self.metadata)) {
            return Ok(true);
        }
        self.is_checked = time_until_quiet(&self.metadata).is_none();
        Ok(!self.is_checked || Digest::default().extended(&self.file, cursor.offset)? == *digest)
    }

    /// Gives `take` each record from the cursor on, with the offset of its line. A `.zst` file is unpacked.
    pub fn records(&mut self, mut take: impl FnMut(&str, u64) -> Result<(), Fault>) -> Result<(), ReadError> {
        self.read(READ_BUFFER, &[], |record, at, _| take(record, at.offset))
    }

    /// Also gives `take` the problems just before each record, so that they can be marked in their place. Only those
    /// after the last record stay in `problems`.
    pub fn records_and_problems(
        &mut self,
        bulk: Places,
        mut take: impl FnMut(&str, Cursor, &[Problem]) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let mut given = 0;
        let outcome = self.read(READ_BUFFER, bulk, |record, at, problems| {
            take(record, at, &problems[std::mem::replace(&mut given, problems.len())..])
        });
        self.problems.drain(..given);
        outcome
    }

    fn read(
        &mut self,
        buffer: u64,
        bulk: Places,
        take: impl FnMut(&str, Cursor, &[Problem]) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let remaining = self.stamp.size - self.cursor.offset;
        if remaining == 0 {
            return Ok(());
        }
        let (path, is_compressed) = (self.path, self.is_compressed());
        let failed = |error| io_problem(path, &error);
        let digest = self.digest.extended(&self.file, self.cursor.offset).map_err(failed)?;
        self.file.seek(SeekFrom::Start(self.cursor.offset)).map_err(failed)?;
        let mut input = Digesting { input: (&self.file).take(remaining), digest };
        let lines = Lines { path, cursor: &mut self.cursor, problems: &mut self.problems, bulk, take };
        if is_compressed {
            let unpacked = zstd::Decoder::new(&mut input).map_err(failed)?;
            let unpacked = unpacked.take(remaining.saturating_mul(MAX_EXPANSION).max(MAX_RECORD_BYTES as u64));
            let mut unpacked = BufReader::with_capacity(buffer as usize, unpacked);
            contained(path, || lines.read(&mut unpacked))??;
            if unpacked.get_ref().limit() == 0 {
                self.problems.push(Problem::at_line(path, self.cursor.line + 1, Cause::RecordTooLarge));
            }
            self.cursor.offset = self.stamp.size;
        } else {
            contained(path, || lines.read(BufReader::with_capacity(remaining.min(buffer) as usize, &mut input)))??;
        }
        if input.digest.length <= self.cursor.offset {
            self.digest = input.digest;
        }
        Ok(())
    }

    /// The first record in which `find` finds something.
    pub fn find<T>(&mut self, mut find: impl FnMut(&str) -> Result<Option<T>, Fault>) -> Result<Option<T>, ReadError> {
        let mut found = None;
        self.read(SEARCH_BUFFER, &[], |record, _, _| {
            found = find(record)?;
            if found.is_some() { Err(Fault::Enough) } else { Ok(()) }
        })?;
        self.rewind();
        Ok(found)
    }

    pub fn rewind(&mut self) {
        (self.cursor, self.digest) = Default::default();
        self.problems.clear();
    }

    pub fn position(&self) -> Result<Position, Problem> {
        let failed = |error| io_problem(self.path, &error);
        Ok(Position {
            cursor: self.cursor,
            fingerprint: self.fingerprint().map_err(failed)?,
            digest: self.digest.extended(&self.file, self.cursor.offset).map_err(failed)?,
            stamp: self.stamp,
            checked_at: self.is_checked.then(|| change_mark(&self.metadata)),
        })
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
