//! Reads one JSON object per line, losing only what is broken.

use std::io::{self, BufRead, ErrorKind};
use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Problem};

use super::bulk::{self, HUGE_BYTES, Places};
use super::files::MAX_RECORD_BYTES;
use super::json;
use super::salvage::salvage;
use crate::ReadError;

/// The most problems that one read of one file reports.
pub const MAX_PROBLEMS: usize = 1000;

/// How far a file has been read.
#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    /// Lines, or frames, passed so far.
    pub line: u64,
}

/// Why a reader did not simply take a record.
pub enum Fault {
    /// The text is not one record of the expected shape. Nothing may have been done unless it was valid JSON.
    Unparsed,
    /// Report this and go on.
    Problem(Cause),
    /// The reader has what it came for.
    Enough,
    Abort(ReadError),
}

impl From<serde_json::Error> for Fault {
    fn from(_: serde_json::Error) -> Self {
        Self::Unparsed
    }
}

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        Self::Abort(error)
    }
}

pub struct Lines<'a, F> {
    pub path: &'a Path,
    pub cursor: &'a mut Cursor,
    pub problems: &'a mut Vec<Problem>,
    pub bulk: Places,
    /// Gets each record, where its line starts, and the problems so far.
    pub take: F,
}

/// `Break(None)` ends the read without an error.
type Flow = ControlFlow<Option<ReadError>>;

impl<F: FnMut(&str, Cursor, &[Problem]) -> Result<(), Fault>> Lines<'_, F> {
    pub fn read(mut self, input: impl BufRead) -> Result<(), ReadError> {
        match self.read_lines(input) {
            ControlFlow::Break(Some(error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn read_lines(&mut self, mut input: impl BufRead) -> Flow {
        // Holds a line only when it straddles the input's buffer.
        let mut gathered = Vec::new();
        let mut length = 0;
        loop {
            let buffer = match input.fill_buf() {
                Ok([]) if length > MAX_RECORD_BYTES => return self.skip_oversized(length),
                Ok([]) => return self.take_unfinished(gathered),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return self.fail(&error),
            };
            let newline = memchr::memchr(b'\n', buffer);
            let piece = &buffer[..newline.map_or(buffer.len(), |at| at + 1)];
            let is_whole = length == 0 && newline.is_some();
            length += piece.len();
            if length > MAX_RECORD_BYTES {
                gathered = Vec::new();
            } else if !is_whole {
                gathered.extend_from_slice(piece);
            }
            if newline.is_some() {
                if length > MAX_RECORD_BYTES {
                    self.skip_oversized(length)?;
                } else {
                    if is_whole {
                        self.take_line(piece)?
                    } else {
                        self.take_gathered(gathered)?
                    }
                    self.cursor.offset += length as u64;
                }
                self.cursor.line += 1;
                (gathered, length) = (Vec::new(), 0);
            }
            let used = piece.len();
            input.consume(used);
        }
    }

    fn take_gathered(&mut self, line: Vec<u8>) -> Flow {
        if line.len() < HUGE_BYTES {
            return self.take_line(&line);
        }
        bulk::with_text(line, self.bulk, |line| self.take_line(line.as_bytes()))
    }

    fn take_line(&mut self, line: &[u8]) -> Flow {
        let line = line.trim_ascii();
        if line.starts_with(b"{") {
            match (self.take)(&json::decode(line), *self.cursor, self.problems) {
                Err(Fault::Unparsed) => {}
                outcome => return self.settle(outcome),
            }
        }
        let found = salvage(line, true);
        if found.is_damaged || found.records.first() == Some(&(0..line.len())) {
            self.report(Cause::BrokenRecord);
        }
        found.records.into_iter().filter(|record| record.len() < line.len()).try_for_each(|at| self.take_one(&line[at]))
    }

    /// A last line without its newline: whole records are taken, and a torn one waits for the next read.
    fn take_unfinished(&mut self, mut line: Vec<u8>) -> Flow {
        let found = salvage(&line, false);
        let Some(end) = found.records.last().map(|record| record.end) else { return Flow::Continue(()) };
        if found.is_damaged {
            self.report(Cause::BrokenRecord);
        }
        if found.records.len() == 1 && found.records[0].start == 0 {
            line.truncate(end);
            self.take_gathered(line)?;
        } else {
            found.records.into_iter().try_for_each(|record| self.take_one(&line[record]))?;
        }
        self.cursor.offset += end as u64;
        Flow::Continue(())
    }

    fn take_one(&mut self, record: &[u8]) -> Flow {
        let outcome = (self.take)(&json::decode(record), *self.cursor, self.problems);
        self.settle(outcome)
    }

    fn settle(&mut self, outcome: Result<(), Fault>) -> Flow {
        match outcome {
            Ok(()) => {}
            Err(Fault::Unparsed) => self.report(Cause::BrokenRecord),
            Err(Fault::Problem(cause)) => self.report(cause),
            Err(Fault::Enough) => return Flow::Break(None),
            Err(Fault::Abort(error)) => return Flow::Break(Some(error)),
        }
        Flow::Continue(())
    }

    fn skip_oversized(&mut self, length: usize) -> Flow {
        self.report(Cause::RecordTooLarge);
        self.cursor.offset += length as u64;
        Flow::Continue(())
    }

    fn fail(&mut self, error: &io::Error) -> Flow {
        // Errors that are not the system's come from the decompressor.
        self.report(if error.raw_os_error().is_some() { error.into() } else { Cause::Damaged });
        Flow::Break(None)
    }

    fn report(&mut self, cause: Cause) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(Problem::at_line(self.path, self.cursor.line + 1, cause));
        }
    }
}
