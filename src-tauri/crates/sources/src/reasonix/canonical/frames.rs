//! `events.frames`: compressed records that form checksummed commits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::events::{Commit, Event};
use crate::reading::files::MAX_RECORD_BYTES;
use crate::reading::json;
use crate::reading::time::Time;

pub const MAGIC: &[u8; 4] = b"RX4F";
const HEADER_BYTES: u64 = 12;
const MAX_FRAME_BYTES: usize = 8 << 20;
/// A search for the next commit gives up after this many damaged ones.
const MAX_FALSE_STARTS: usize = 64;

#[derive(PartialEq)]
pub enum Stop {
    /// The file ends before the commit does, as it may while Reasonix writes.
    Unfinished,
    Damaged,
    /// The frame is sound, but does not begin a commit.
    MidCommit,
}

impl From<io::Error> for Stop {
    fn from(_: io::Error) -> Self {
        Self::Damaged
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    record_type: String,
    first_seq: u64,
    event_count: u64,
    created_at: Time,
    sha256: String,
    event: Option<Event>,
}

pub struct Frames<'a> {
    input: BufReader<&'a File>,
    pub offset: u64,
    /// How many frames have been read.
    pub count: u64,
    pub verifies: bool,
    size: u64,
    decompressor: zstd::bulk::Decompressor<'static>,
    packed: Vec<u8>,
    unpacked: Vec<u8>,
}

impl<'a> Frames<'a> {
    pub fn new(file: &'a File, offset: u64, size: u64) -> io::Result<Self> {
        let mut input = BufReader::with_capacity(32 << 10, file);
        input.seek(SeekFrom::Start(offset))?;
        let decompressor = zstd::bulk::Decompressor::new()?;
        Ok(Self {
            input,
            offset,
            count: 0,
            verifies: true,
            size,
            decompressor,
            packed: Vec::new(),
            unpacked: Vec::new(),
        })
    }

    pub fn commit(&mut self) -> Result<Commit, Stop> {
        let begin = self.record()?;
        if begin.record_type != "batch/begin" {
            return Err(Stop::MidCommit);
        }
        let (mut digest, mut events, mut bytes) = (self.verifies.then(Sha256::new), Vec::new(), 0);
        loop {
            digest = digest.map(|digest| digest.chain_update(&self.unpacked).chain_update([0]));
            let record = self.record()?;
            match (&*record.record_type, record.event) {
                ("batch/event", Some(event)) if bytes < MAX_RECORD_BYTES => events.push(event),
                ("batch/end", _) if events.len() as u64 == begin.event_count => {
                    let commit = Commit { first_seq: begin.first_seq, created_at: begin.created_at, events };
                    let is_sound = digest.is_none_or(|digest| hex::encode(digest.finalize()) == record.sha256);
                    return is_sound.then_some(commit).ok_or(Stop::Damaged);
                }
                _ => return Err(Stop::Damaged),
            }
            bytes += self.unpacked.len();
        }
    }

    /// The first sound commit that starts after `offset`.
    pub fn commit_after(&mut self, mut offset: u64) -> Option<Commit> {
        let mut false_starts = 0;
        while false_starts < MAX_FALSE_STARTS {
            offset = self.seek_magic(offset + 1).ok()??;
            match self.commit() {
                Ok(commit) => return Some(commit),
                Err(Stop::MidCommit) => offset = self.offset - 1,
                Err(_) => false_starts += 1,
            }
        }
        None
    }

    fn seek_magic(&mut self, mut offset: u64) -> io::Result<Option<u64>> {
        while offset + HEADER_BYTES <= self.size {
            self.input.seek(SeekFrom::Start(offset))?;
            let buffer = self.input.fill_buf()?;
            if let Some(at) = memchr::memmem::find(buffer, MAGIC) {
                self.input.consume(at);
                self.offset = offset + at as u64;
                return Ok(Some(self.offset));
            }
            offset += buffer.len().saturating_sub(MAGIC.len() - 1).max(1) as u64;
        }
        Ok(None)
    }

    fn record(&mut self) -> Result<Record, Stop> {
        if self.offset + HEADER_BYTES > self.size {
            return Err(Stop::Unfinished);
        }
        let mut header = [[0; 4]; 3];
        self.input.read_exact(header.as_flattened_mut())?;
        let [packed, unpacked] = [header[1], header[2]].map(|length| u32::from_be_bytes(length) as usize);
        if header[0] != *MAGIC || [packed, unpacked].iter().any(|length| !(1..=MAX_FRAME_BYTES).contains(length)) {
            return Err(Stop::Damaged);
        }
        self.offset += HEADER_BYTES + packed as u64;
        if self.offset > self.size {
            return Err(Stop::Unfinished);
        }
        self.packed.resize(packed, 0);
        self.input.read_exact(&mut self.packed)?;
        self.unpacked.clear();
        self.unpacked.reserve(unpacked);
        if self.decompressor.decompress_to_buffer(&self.packed, &mut self.unpacked)? != unpacked {
            return Err(Stop::Damaged);
        }
        self.count += 1;
        serde_json::from_str(&json::decode(&self.unpacked)).map_err(|_| Stop::Damaged)
    }
}
