//! One transaction's worth of a read, and its compare-and-swap.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use threadkeep_model::Usage;

use super::Located;
use super::settle::Ending;
use crate::store::blocks::{BlockWriter, SealedBlocks, Slot};
use crate::store::changes::ChangeKind;
use crate::store::events::{self, Outline};
use crate::store::messages::Messages;
use crate::store::{Sql, Tx, sessions, sources};

/// These keep a transaction near 20 ms.
const HEAVY_BYTES: usize = 1 << 20;
const HEAVY_WRITES: usize = 2000;

pub fn is_heavy(compressed_bytes: usize, writes: usize) -> bool {
    compressed_bytes >= HEAVY_BYTES || writes >= HEAVY_WRITES
}

#[derive(Default)]
pub struct Content {
    pub blocks: BlockWriter,
    pub writes: Vec<Write>,
}

pub enum Write {
    Put { outline: Outline, slot: Slot, ord: i64, replaces: bool },
    Restate { subject: i64, ord: i64, retracted: bool },
}

pub type Responses = HashMap<i64, (Option<String>, Usage)>;

/// What the library held when the read began. A batch applies only while it still does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Basis {
    pub session_and_revision: Option<(i64, i64)>,
    pub purged: bool,
}

pub struct Batch {
    pub located: Arc<Located>,
    pub compressed_bytes: usize,
    pub writes: Vec<Write>,
    basis: Basis,
    blocks: SealedBlocks,
    responses: Responses,
    /// Only on a read's last batch, so the read position never passes an event that is not stored.
    ending: Option<Ending>,
}

impl Batch {
    pub fn new(
        located: Arc<Located>,
        basis: Basis,
        Content { mut blocks, writes }: Content,
        responses: Responses,
        ending: Option<Ending>,
    ) -> Result<Self> {
        let compressed_bytes = blocks.compressed_bytes();
        Ok(Self { located, compressed_bytes, writes, basis, blocks: blocks.finish()?, responses, ending })
    }

    /// Returns the basis for the next batch, or `None`, having written nothing, if someone else got there first.
    pub fn apply(&self, tx: &Tx) -> Result<Option<Basis>> {
        let Located { identity, address, source, .. } = &*self.located;
        let sql = "SELECT id, revision FROM sessions WHERE identity = ?";
        let session_and_revision = tx.first(sql, [identity], |row| row.try_into())?;
        if (Basis { session_and_revision, purged: sources::was_purged(tx, identity)? }) != self.basis {
            return Ok(None);
        }
        let session = match session_and_revision {
            Some((session, _)) => session,
            None if self.basis.purged && self.writes.is_empty() => {
                self.ending.as_ref().map(|ending| ending.record_source(tx, &self.located)).transpose()?;
                return Ok(Some(self.basis));
            }
            None => sessions::create_linked(tx, source.agent(), identity, address)?,
        };

        self.write_messages(tx, session)?;
        let responses = self.responses.iter().map(|(&response, (model, usage))| (response, model.as_deref(), *usage));
        sessions::record_usage(tx, session, responses)?;
        let turns_changed = self.ending.as_ref().map(|ending| ending.record_turns(tx, session)).transpose()?;
        if !self.writes.is_empty() {
            sessions::project_messages(tx, session)?;
        }
        if session_and_revision.is_some() && (!self.writes.is_empty() || turns_changed == Some(true)) {
            tx.hint(ChangeKind::History, session, None)?;
        }
        if let Some(ending) = &self.ending {
            ending.settle(tx, session, &self.located)?;
        }
        let sql = "UPDATE sessions SET revision = revision + 1 WHERE id = ? RETURNING revision";
        Ok(Some(Basis { session_and_revision: Some((session, tx.value(sql, [session])?)), ..self.basis }))
    }

    fn write_messages(&self, tx: &Tx, session: i64) -> Result<()> {
        let blocks = self.blocks.store(tx, session)?;
        let standing = |subject| -> Result<i64> {
            Ok(Messages::now(tx, session).find(subject)?.context("a compared message is gone")?.event)
        };
        self.writes.iter().try_for_each(|write| match *write {
            Write::Put { outline, slot, ord, replaces } => {
                let replaces = replaces.then(|| standing(outline.subject)).transpose()?;
                events::put_message(tx, session, outline, ord, blocks.place(slot), replaces)
            }
            Write::Restate { subject, ord, retracted } => {
                events::restate_message(tx, standing(subject)?, ord, retracted)
            }
        })
    }
}
