//! Message bodies in small zstd blocks, with long parts in chunks beside them.

use std::cell::RefCell;

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::{ErrorCode, Message, text};
use zstd::bulk::{Compressor, Decompressor};

use super::body::{self, Body, Place};
use super::events::Stage;
use super::{Sql, Tx};

/// By [`Stage`]. Talk has small blocks of its own: a search hit or the first indexing stage then unpacks no tool text.
const BLOCK_BYTES: [usize; 2] = [24 * 1024, 64 * 1024];
/// One for each stage, and one for a block that an edited message points into.
const UNPACKED_BLOCKS: usize = 3;
const CHUNK_BYTES: usize = 256 * 1024;
const LEVEL: i32 = 1;
/// Guards against allocating whatever a damaged frame header claims.
const MAX_FRAME_BYTES: usize = 1 << 30;

/// Packs messages into blocks. All compression happens here, outside any transaction.
#[derive(Default)]
pub struct BlockWriter {
    blocks: Vec<Block>,
    /// By [`Stage`], the block that is being filled and its bytes so far.
    open: [(usize, Vec<u8>); 2],
    compressed_bytes: usize,
}

#[derive(Default)]
struct Block {
    messages: u32,
    bytes: i64,
    data: Vec<u8>,
    chunks: Vec<Chunk>,
}

struct Chunk {
    offset: u32,
    part: u32,
    start: i64,
    data: Vec<u8>,
}

/// Where a message will lie once its blocks are stored.
#[derive(Clone, Copy)]
pub struct Slot {
    block: usize,
    offset: u32,
}

#[derive(Default)]
pub struct SealedBlocks(Vec<Block>);

pub struct StoredBlocks(Vec<i64>);

impl BlockWriter {
    pub fn push(&mut self, message: &Message) -> Result<Slot> {
        let lane = Stage::of(message).unwrap_or(Stage::Tools) as usize;
        let (open, raw) = &mut self.open[lane];
        if raw.is_empty() {
            *open = self.blocks.len();
            self.blocks.push(Block::default());
        }
        let (slot, block) = (Slot { block: *open, offset: u32::try_from(raw.len())? }, &mut self.blocks[*open]);
        body::encode(message, raw)?;
        block.messages += 1;
        block.bytes += message.parts.iter().map(|part| part.text.len() as i64).sum::<i64>();
        for (index, part) in (0..).zip(&message.parts) {
            let mut start = body::inline_text(part).len();
            while start < part.text.len() {
                let piece = text::head(&part.text[start..], CHUNK_BYTES);
                let data = compress(piece.as_bytes())?;
                self.compressed_bytes += data.len();
                block.chunks.push(Chunk { offset: slot.offset, part: index, start: start as i64, data });
                start += piece.len();
            }
        }
        if raw.len() >= BLOCK_BYTES[lane] {
            self.seal(lane)?;
        }
        Ok(slot)
    }

    pub fn compressed_bytes(&self) -> usize {
        self.compressed_bytes
    }

    /// Hands over all that was pushed, and starts afresh.
    pub fn finish(&mut self) -> Result<SealedBlocks> {
        (0..self.open.len()).try_for_each(|lane| self.seal(lane))?;
        self.compressed_bytes = 0;
        Ok(SealedBlocks(std::mem::take(&mut self.blocks)))
    }

    fn seal(&mut self, lane: usize) -> Result<()> {
        let (open, raw) = &mut self.open[lane];
        if !raw.is_empty() {
            self.blocks[*open].data = compress(raw)?;
            self.compressed_bytes += self.blocks[*open].data.len();
            raw.clear();
        }
        Ok(())
    }
}

impl SealedBlocks {
    pub fn store(&self, tx: &Tx, session: i64) -> Result<StoredBlocks> {
        let store = |block: &Block| {
            tx.run(
                "INSERT INTO blocks (messages, bytes, data) VALUES (?, ?, ?)",
                params![block.messages, block.bytes, block.data],
            )?;
            let id = tx.last_insert_rowid();
            add_owner(tx, session, id)?;
            for Chunk { offset, part, start, data } in &block.chunks {
                tx.run("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", params![id, offset, part, start, data])?;
            }
            Ok(id)
        };
        Ok(StoredBlocks(self.0.iter().map(store).collect::<Result<_>>()?))
    }
}

impl StoredBlocks {
    pub fn place(&self, slot: Slot) -> Place {
        Place { block: self.0[slot.block], offset: slot.offset }
    }
}

pub fn add_owner(tx: &Tx, session: i64, block: i64) -> Result<()> {
    tx.run("INSERT INTO block_owners VALUES (?, ?)", [session, block])?;
    tx.run("UPDATE sessions SET bytes = bytes + (SELECT bytes FROM blocks WHERE id = ?) WHERE id = ?", [block, session])
        .map(drop)
}

/// Gives up a session's blocks, and deletes those that no fork or copy shares.
pub fn release(tx: &Tx, session: i64) -> Result<()> {
    for block in tx.column::<i64>("DELETE FROM block_owners WHERE session = ? RETURNING block", [session])? {
        if !tx.value::<bool>("SELECT EXISTS (SELECT 1 FROM block_owners WHERE block = ?)", [block])? {
            tx.run("DELETE FROM chunks WHERE block = ?", [block])?;
            tx.run("DELETE FROM blocks WHERE id = ?", [block])?;
        }
    }
    Ok(())
}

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
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

fn compress(raw: &[u8]) -> std::io::Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.include_checksum(true)?;
        let mut data = compressor.compress(raw)?;
        data.shrink_to_fit();
        Ok(data)
    })
}

fn decompress(data: &[u8]) -> Option<Vec<u8>> {
    let size = usize::try_from(zstd::zstd_safe::get_frame_content_size(data).ok()??).ok()?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(data, size.min(MAX_FRAME_BYTES)).ok())
}
