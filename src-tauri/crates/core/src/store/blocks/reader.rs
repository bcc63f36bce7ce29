use std::cell::RefCell;

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::{ErrorCode, Message};
use zstd::bulk::Decompressor;

use crate::store::Sql;
use crate::store::body::{self, Body, Place};

/// One for each stage, and one for a block that an edited message points into.
const UNPACKED_BLOCKS: usize = 3;
/// Guards against allocating whatever a damaged frame header claims.
const MAX_FRAME_BYTES: usize = 1 << 30;

/// Reads bodies. It keeps the last few blocks, so neighbouring messages cost one decompression.
pub struct BlockReader<'a> {
    pub db: &'a Connection,
    /// The latest used first.
    unpacked: Vec<(i64, Vec<u8>)>,
}

impl<'a> BlockReader<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, unpacked: Vec::new() }
    }

    pub fn body(&mut self, place: Place) -> Result<Body> {
        match self.unpacked.iter().position(|&(block, _)| block == place.block) {
            Some(at) => self.unpacked[..=at].rotate_right(1),
            None => {
                self.unpacked.truncate(UNPACKED_BLOCKS - 1);
                let raw = self.db.first("SELECT data FROM blocks WHERE id = ?", [place.block], |row| {
                    Ok(decompress(row.get_ref(0)?.as_blob()?))
                })?;
                self.unpacked.insert(0, (place.block, raw.flatten().ok_or(ErrorCode::SessionDamaged)?));
            }
        }
        Ok(body::decode(&self.unpacked[0].1, place).ok_or(ErrorCode::SessionDamaged)?)
    }

    /// The message with every part whole.
    pub fn whole(&mut self, place: Place) -> Result<Message> {
        self.completed(place, |_| true)
    }

    /// The message with all its text, but not its images.
    pub fn readable(&mut self, place: Place) -> Result<Message> {
        self.completed(place, |kind| kind != threadkeep_model::PartKind::Image)
    }

    fn completed(&mut self, place: Place, wanted: impl Fn(threadkeep_model::PartKind) -> bool) -> Result<Message> {
        let Body { mut message, sizes, .. } = self.body(place)?;
        for ((index, part), size) in (0..).zip(&mut message.parts).zip(sizes) {
            while wanted(part.kind) && part.text.len() < size {
                part.text.push_str(&self.chunk(place, index, part.text.len())?.1);
            }
        }
        Ok(message)
    }

    /// At most `limit` bytes of a part from about `offset`, in whole characters, and where they really start.
    pub fn slice(&self, body: &Body, part: u32, offset: usize, limit: usize) -> Result<(usize, String)> {
        let (inline, size) = (&body.message.parts[part as usize].text, body.sizes[part as usize]);
        if offset >= size {
            return Ok((size, String::new()));
        }
        let (base, mut text) =
            if offset < inline.len() { (0, inline.clone()) } else { self.chunk(body.place, part, offset)? };
        let start = base + text.drain(..text.floor_char_boundary(offset - base)).as_str().len();
        while text.len() < limit && start + text.len() < size {
            text.push_str(&self.chunk(body.place, part, start + text.len())?.1);
        }
        // At least one character, so that a tiny limit still makes progress.
        text.truncate(text.floor_char_boundary(limit).max(text.ceil_char_boundary(1)));
        Ok((start, text))
    }

    /// The chunk that holds a byte, and its start.
    fn chunk(&self, place: Place, part: u32, byte: usize) -> Result<(usize, String)> {
        let chunk = self.db.first(
            "SELECT start, data FROM chunks WHERE block = ? AND offset = ? AND part = ? AND start <= ?
             ORDER BY start DESC LIMIT 1",
            params![place.block, place.offset, part, byte as i64],
            |row| Ok((row.get::<_, i64>(0)? as usize, decompress(row.get_ref(1)?.as_blob()?))),
        )?;
        let text = chunk.and_then(|(start, raw)| Some((start, String::from_utf8(raw?).ok()?)));
        Ok(text.filter(|(start, text)| byte < start + text.len()).ok_or(ErrorCode::SessionDamaged)?)
    }
}

thread_local! {
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

fn decompress(data: &[u8]) -> Option<Vec<u8>> {
    let size = usize::try_from(zstd::zstd_safe::get_frame_content_size(data).ok()??).ok()?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(data, size.min(MAX_FRAME_BYTES)).ok())
}
