//! One transaction's worth of a read, and its compare-and-swap.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::Connection;
use threadkeep_model::Usage;

use super::Located;
use super::settle::Ending;
use crate::store::blocks::{BlockWriter, SealedBlocks, Slot};
use crate::store::changes::ChangeKind;
use crate::store::events::{self, Outline};
use crate::store::messages::Messages;
use crate::store::sessions::{self, Session};
use crate::store::{Sql, Tx, projection, sources, turns, usage};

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
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Basis {
    pub session_and_revision: Option<(i64, i64)>,
    pub purged: bool,
}

impl Basis {
    pub fn of(session: Option<&Session>, tombstones: &HashSet<i64>) -> Self {
        Self {
            session_and_revision: session.map(|session| (session.id, session.revision)),
            purged: !tombstones.is_empty(),
        }
    }

    pub fn load(db: &Connection, identity: &str) -> Result<Self> {
        let sql = "SELECT id, revision FROM sessions WHERE identity = ?";
        let session_and_revision = db.first(sql, [identity], |row| row.try_into())?;
        Ok(Self { session_and_revision, purged: sources::was_purged(db, identity)? })
    }
}

/// Compressed, so that storing it is all that is left for a transaction to do.
pub struct Sealed {
    pub compressed_bytes: usize,
    pub writes: Vec<Write>,
    blocks: SealedBlocks,
}

impl Content {
    pub fn seal(mut self) -> Result<Sealed> {
        Ok(Sealed {
            compressed_bytes: self.blocks.compressed_bytes(),
            blocks: self.blocks.finish()?,
            writes: self.writes,
        })
    }
}

impl Sealed {
    /// In writes. Settling a session costs about as much as twenty messages.
    pub fn weight(&self) -> usize {
        self.writes.len() + 20
    }

    pub fn write(&self, tx: &Tx, session: i64) -> Result<()> {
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
        })?;
        if self.writes.is_empty() { Ok(()) } else { projection::project_messages(tx, session) }
    }
}

pub struct Batch {
    pub located: Arc<Located>,
    pub basis: Basis,
    pub content: Sealed,
    pub responses: Responses,
    /// Only on a read's last batch, so the read position never passes an event that is not stored.
    pub ending: Option<Ending>,
}

impl Batch {
    /// Returns the basis for the next batch, or `None`, having written nothing, if someone else got there first.
    pub fn apply(&self, tx: &Tx) -> Result<Option<Basis>> {
        let (Located { identity, source, .. }, has_writes) = (&*self.located, !self.content.writes.is_empty());
        if Basis::load(tx, identity)? != self.basis {
            return Ok(None);
        }
        let session = match self.basis.session_and_revision {
            Some((session, _)) => session,
            None if self.basis.purged && !has_writes => {
                self.ending.as_ref().map(|ending| ending.record_source(tx, &self.located)).transpose()?;
                return Ok(Some(self.basis));
            }
            None => sessions::create_linked(tx, source.agent(), identity, &self.located.address())?,
        };

        if self.ending.is_none() && self.basis.session_and_revision.is_none() {
            // Should the read be cut short and the file then go, what was read stays reachable.
            sources::put(tx, &self.located.unread_source(), &[])?;
        }
        self.content.write(tx, session)?;
        let responses = self.responses.iter().map(|(&response, (model, usage))| (response, model.as_deref(), *usage));
        usage::record(tx, session, responses)?;
        let record_turns =
            |ending: &Ending| turns::record_changed(tx, session, ending.turn_ends.values(), ending.feeds);
        let turns_changed = self.ending.as_ref().map(record_turns).transpose()? == Some(true);
        if self.basis.session_and_revision.is_some() && (has_writes || turns_changed) {
            tx.hint(ChangeKind::History, session, None)?;
        }
        if let Some(ending) = &self.ending {
            ending.settle(tx, session, &self.located)?;
        }
        let sql = "UPDATE sessions SET revision = revision + 1 WHERE id = ? RETURNING revision";
        Ok(Some(Basis { session_and_revision: Some((session, tx.value(sql, [session])?)), ..self.basis }))
    }
}
