//! Streams the outermost objects of a JSON array or of JSON lines, losing only the ones that are broken.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter};
use serde::de::IgnoredAny;
use threadkeep_model::Cause;

use super::files::MAX_RECORD_BYTES;

const CHUNK_BYTES: usize = 1 << 20;
const MAX_KEY_BYTES: usize = 256;
/// What may stand between objects: punctuation, white space, `null` and a byte-order mark.
const FILLER: &[u8] = b"[], \t\r\nnul\xEF\xBB\xBF";

pub struct Objects<R> {
    input: R,
    buffer: Vec<u8>,
    /// What lies before this in the buffer is done with.
    start: usize,
    /// The length of the object handed out last, which is still at `start`.
    lent: usize,
    is_at_end: bool,
    /// After damage, objects may be pieces of a larger one. Only those that open like their siblings are tried.
    is_lost: bool,
    first_key: Vec<u8>,
    rescanned: u64,
    pub offset: u64,
    /// Counted from 1.
    pub line: u64,
}

impl<R: Read> Objects<R> {
    pub fn new(input: R) -> Self {
        let (buffer, first_key) = Default::default();
        Self {
            input,
            buffer,
            start: 0,
            lent: 0,
            is_at_end: false,
            is_lost: false,
            first_key,
            rescanned: 0,
            offset: 0,
            line: 1,
        }
    }

    /// Moves to the next object, or says why a stretch was skipped. A stretch lasts until [`Self::accept`].
    pub fn next(&mut self) -> io::Result<Option<Result<(), Cause>>> {
        let lent = std::mem::take(&mut self.lent);
        self.advance(lent);
        loop {
            let rest = &self.buffer[self.start..];
            let gap = memchr(b'{', rest).unwrap_or(rest.len());
            if !self.is_lost && !rest[..gap].iter().all(|byte| FILLER.contains(byte)) {
                self.is_lost = true;
                return Ok(Some(Err(Cause::BrokenRecord)));
            }
            let starts_line = rest[..gap].ends_with(b"\n");
            if rest.len() - gap < MAX_KEY_BYTES && !self.is_at_end {
                self.advance(gap.saturating_sub(1));
                self.fill()?;
                continue;
            }
            self.advance(gap);
            let rest = &self.buffer[self.start..];
            if rest.is_empty() {
                return Ok(None);
            }
            if self.is_lost && !starts_line && !self.first_key.is_empty() && first_key(rest) != self.first_key {
                self.advance(1);
                continue;
            }
            match self.measure()? {
                Ok(length) => {
                    self.lent = length;
                    return Ok(Some(Ok(())));
                }
                Err(cause) if !std::mem::replace(&mut self.is_lost, true) => return Ok(Some(Err(cause))),
                Err(_) => {}
            }
        }
    }

    /// Empty after a skipped stretch.
    pub fn latest(&self) -> &[u8] {
        &self.buffer[self.start..][..self.lent]
    }

    /// Says that the latest object was one of those sought.
    pub fn accept(&mut self) {
        self.first_key = first_key(&self.buffer[self.start..]).to_owned();
        self.is_lost = false;
    }

    /// Whether the latest object may be a piece of a broken one, which has been reported.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// Whether something has opened like an object, be it whole or broken.
    pub fn has_met_a_key(&self) -> bool {
        !self.first_key.is_empty()
    }

    /// The length of the object at `start`. A broken one is stepped into, as whole ones may follow the break.
    fn measure(&mut self) -> io::Result<Result<usize, Cause>> {
        loop {
            let rest = &self.buffer[self.start..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
            let Some(Err(error)) = values.next() else { return Ok(Ok(values.byte_offset())) };
            let line_start = error.line().checked_sub(2).and_then(|line| memchr_iter(b'\n', rest).nth(line));
            let scanned = line_start.map_or(0, |at| at + 1) + error.column();
            // A number that the buffer cuts short is a syntax error at its very end.
            let is_cut = (error.is_eof() || scanned >= rest.len()) && !self.is_at_end;
            if is_cut && rest.len() <= MAX_RECORD_BYTES {
                self.fill()?;
                continue;
            }
            if self.first_key.is_empty() {
                self.first_key = first_key(rest).to_owned();
            }
            // Stepping into each level of a broken nest would take quadratic time.
            let may_rescan = self.rescanned <= 2 * self.offset + CHUNK_BYTES as u64;
            self.rescanned += if may_rescan { scanned as u64 } else { 0 };
            self.advance(if may_rescan { 1 } else { scanned.saturating_sub(1).clamp(1, rest.len()) });
            return Ok(Err(if is_cut { Cause::RecordTooLarge } else { Cause::BrokenRecord }));
        }
    }

    fn advance(&mut self, count: usize) {
        self.line += memchr_iter(b'\n', &self.buffer[self.start..][..count]).count() as u64;
        self.start += count;
        self.offset += count as u64;
    }

    /// Grows by half at least, so that a long object is scanned only a few times.
    fn fill(&mut self) -> io::Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let wanted =
            (self.buffer.len() / 2).min((MAX_RECORD_BYTES + 1).saturating_sub(self.buffer.len())).max(CHUNK_BYTES);
        self.buffer.reserve_exact(wanted);
        self.is_at_end = (&mut self.input).take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        Ok(())
    }
}

/// With its opening quote. Empty if the object has none.
fn first_key(object: &[u8]) -> &[u8] {
    let key = object[1..object.len().min(MAX_KEY_BYTES)].trim_ascii_start();
    key.strip_prefix(b"\"").and_then(|rest| memchr(b'"', rest)).map_or(&[], |end| &key[..=end])
}
