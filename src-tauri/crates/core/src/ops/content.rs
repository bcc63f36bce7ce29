//! Long parts, piece by piece.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use threadkeep_model::api::{Content, ReadContent, ReadField};

use super::{history, page_size, resolve};
use crate::Client;
use crate::failure::invalid;
use crate::library::Core;
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::messages::{LATEST, Messages};
use crate::store::sessions::Session;
use crate::token::Seal;

const CONTENT_BYTES: u32 = 1 << 20;
const FIELD_BYTES: u32 = 256 << 10;

/// A block, an offset and a part. Bodies never change, so this names the text as its page saw it.
#[derive(Serialize, Deserialize)]
pub struct Capability(pub i64, pub u32, pub u32);

pub fn seal(core: &Core, session: &Session) -> Result<Seal> {
    core.seal(&("content", &session.key, session.storage_generation))
}

pub fn read_content(Client { core, .. }: &Client, params: ReadContent) -> Result<Content> {
    resolve::reading(core, &params.target, |db, session| {
        let Capability(block, offset, part) = seal(core, session)?.open(&params.capability)?;
        let limit = page_size(params.limit, CONTENT_BYTES, CONTENT_BYTES);
        piece(BlockReader::new(db), Place { block, offset }, part, params.offset, limit)
    })
}

pub fn read_field(client: &Client, params: ReadField) -> Result<Content> {
    resolve::reading(&client.core, &params.target, |db, session| {
        let snapshot = params.snapshot.as_deref().map_or(Ok(LATEST), str::parse);
        let snapshot = snapshot.map_err(|_| invalid("That is not a snapshot."))?;
        let row = history::find(&Messages::at(db, session.id, snapshot), &params.message_id)?;
        let limit = page_size(params.limit, FIELD_BYTES, FIELD_BYTES);
        piece(BlockReader::new(db), row.place, params.part, params.offset, limit)
    })
}

fn piece(mut blocks: BlockReader, place: Place, part: u32, offset: Option<u64>, limit: u32) -> Result<Content> {
    let body = blocks.body(place)?;
    ensure!((part as usize) < body.sizes.len(), invalid("The message has no such part."));
    let offset = usize::try_from(offset.unwrap_or(0)).unwrap_or(usize::MAX);
    let (start, text) = blocks.slice(&body, part, offset, limit as usize)?;
    let (end, size) = (start + text.len(), body.sizes[part as usize]);
    Ok(Content { text, offset: start as u64, next_offset: (end < size).then_some(end as u64), bytes: size as u64 })
}
