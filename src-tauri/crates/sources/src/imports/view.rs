//! Random access to a stretch of a file, even a deflated one, so that a ZIP inside a ZIP is read in place.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush};

const BLOCK_BYTES: usize = 64 << 10;
/// Each bookmark takes about 43 kB.
const MAX_BOOKMARKS: u64 = 1024;
const MIN_SPACING: u64 = 1 << 20;

/// A clone has a position of its own.
#[derive(Clone)]
pub struct View {
    origin: Origin,
    start: u64,
    length: u64,
    position: u64,
    /// The bytes of the origin from `block_start` on.
    block: Vec<u8>,
    block_start: u64,
}

#[derive(Clone)]
enum Origin {
    File(Arc<Mutex<File>>),
    Deflated(Box<Inflater>),
}

impl View {
    pub fn of_file(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self::new(Origin::File(Arc::new(Mutex::new(file))), 0, length))
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn slice(&self, start: u64, length: u64) -> Self {
        let start = start.min(self.length);
        Self::new(self.origin.clone(), self.start + start, length.min(self.length - start))
    }

    /// The first `length` bytes that this view's raw deflate stream unpacks to.
    pub(super) fn inflated(self, length: u64) -> Self {
        let place = Place { state: InflateState::new_boxed(DataFormat::Raw), packed: 0, unpacked: 0 };
        let (bookmarks, spacing) =
            (Arc::new(Mutex::new(vec![place.clone()])), (length / MAX_BOOKMARKS).max(MIN_SPACING));
        Self::new(Origin::Deflated(Box::new(Inflater { input: self, place, bookmarks, spacing })), 0, length)
    }

    fn new(origin: Origin, start: u64, length: u64) -> Self {
        Self { origin, start, length, position: 0, block: Vec::new(), block_start: 0 }
    }

    /// Some of the bytes from `position` on; none at the end.
    fn bytes_at(&mut self, position: u64) -> io::Result<&[u8]> {
        let Some(remaining @ 1..) = self.length.checked_sub(position) else { return Ok(&[]) };
        let offset = self.start + position;
        if !(self.block_start..self.block_start + self.block.len() as u64).contains(&offset) {
            self.block.clear();
            self.block_start = match &mut self.origin {
                Origin::File(file) => {
                    let file = &mut *file.lock().unwrap_or_else(PoisonError::into_inner);
                    file.seek(SeekFrom::Start(offset))?;
                    self.block.reserve_exact(BLOCK_BYTES);
                    file.take(BLOCK_BYTES as u64).read_to_end(&mut self.block)?;
                    offset
                }
                Origin::Deflated(inflater) => inflater.block_around(offset, &mut self.block)?,
            };
        }
        let bytes = &self.block[(offset - self.block_start) as usize..];
        Ok(&bytes[..remaining.min(bytes.len() as u64) as usize])
    }
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes_at(self.position)?.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for View {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.length.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A deflate stream can only be unpacked forwards, so the unpacker's state is kept at intervals to go back to.
#[derive(Clone)]
struct Inflater {
    input: View,
    place: Place,
    bookmarks: Arc<Mutex<Vec<Place>>>,
    spacing: u64,
}

#[derive(Clone)]
struct Place {
    state: Box<InflateState>,
    packed: u64,
    unpacked: u64,
}

impl Inflater {
    /// Fills `block` with bytes that include `offset`, and returns where they start.
    fn block_around(&mut self, offset: u64, block: &mut Vec<u8>) -> io::Result<u64> {
        let mut bookmarks = self.bookmarks.lock().unwrap_or_else(PoisonError::into_inner);
        let nearest = &bookmarks[bookmarks.partition_point(|place| place.unpacked <= offset) - 1];
        if !(nearest.unpacked..=offset).contains(&self.place.unpacked) {
            self.place = nearest.clone();
        }
        let (place, mut output) = (&mut self.place, vec![0; BLOCK_BYTES]);
        loop {
            let step = inflate(&mut place.state, self.input.bytes_at(place.packed)?, &mut output, MZFlush::None);
            if step.bytes_consumed + step.bytes_written == 0 {
                return Err(ErrorKind::InvalidData.into());
            }
            let start = place.unpacked;
            place.packed += step.bytes_consumed as u64;
            place.unpacked += step.bytes_written as u64;
            if bookmarks.last().is_some_and(|last| place.unpacked >= last.unpacked + self.spacing) {
                bookmarks.push(place.clone());
            }
            if place.unpacked > offset {
                block.extend_from_slice(&output[..step.bytes_written]);
                return Ok(start);
            }
        }
    }
}
