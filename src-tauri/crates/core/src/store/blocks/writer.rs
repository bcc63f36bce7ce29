use std::cell::RefCell;

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::{Message, text};
use zstd::bulk::Compressor;

use super::add_owner;
use crate::store::body::{self, Place};
use crate::store::events::Stage;
use crate::store::{Sql, Tx};

/// By [`Stage`]. Talk has small blocks of its own: a search hit or the first indexing stage then unpacks no tool text.
const BLOCK_BYTES: [usize; 2] = [24 * 1024, 128 * 1024];
const CHUNK_BYTES: usize = 256 * 1024;
const LEVEL: i32 = 3;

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

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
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
