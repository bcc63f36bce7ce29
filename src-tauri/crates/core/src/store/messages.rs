//! A session's messages as they stood at a snapshot.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::{Connection, Row, params};
use threadkeep_model::MessageKind;

use super::body::Place;
use super::events::{self, MESSAGE_RETRACT};
use super::{Json, Sql};

/// The snapshot that always means "now".
pub const LATEST: i64 = i64::MAX;

const COLUMNS: &str = "id, subject, ord, kind, digest, block, offset, message_kind = 0";
/// Takes the session as ?1 and the snapshot as ?2.
const HELD: &str = "session = ?1 AND ord IS NOT NULL AND id <= ?2 AND (until IS NULL OR until > ?2)";

#[derive(Debug, Clone, Copy)]
pub struct MessageRow {
    pub event: i64,
    pub subject: i64,
    pub ord: i64,
    pub retracted: bool,
    pub is_prompt: bool,
    pub digest: i64,
    pub place: Place,
}

fn from_row(row: &Row) -> rusqlite::Result<MessageRow> {
    Ok(MessageRow {
        event: row.get(0)?,
        subject: row.get(1)?,
        ord: row.get(2)?,
        retracted: row.get::<_, i64>(3)? == MESSAGE_RETRACT,
        is_prompt: row.get(7)?,
        digest: row.get(4)?,
        place: Place { block: row.get(5)?, offset: row.get(6)? },
    })
}

/// One session at one snapshot.
#[derive(Clone, Copy)]
pub struct Messages<'a> {
    pub db: &'a Connection,
    pub session: i64,
    pub snapshot: i64,
    hidden_kind: i64,
}

impl<'a> Messages<'a> {
    pub fn at(db: &'a Connection, session: i64, snapshot: i64) -> Self {
        Self { db, session, snapshot, hidden_kind: -1 }
    }

    pub fn now(db: &'a Connection, session: i64) -> Self {
        Self::at(db, session, LATEST)
    }

    /// Leaves injected context out of ranges and counts.
    pub fn without_context(self) -> Self {
        Self { hidden_kind: events::kind_code(MessageKind::Context), ..self }
    }

    pub fn find(&self, subject: i64) -> Result<Option<MessageRow>> {
        let sql = format!("SELECT {COLUMNS} FROM events INDEXED BY events_by_subject WHERE {HELD} AND subject = ?3");
        self.db.first(&sql, [self.session, self.snapshot, subject], from_row)
    }

    /// Nearest first.
    pub fn before(&self, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        self.range("ord < ?3 ORDER BY ord DESC", ord, limit)
    }

    /// Like `before`, in time that follows the number of `events` and not the session's length.
    pub fn before_among(&self, events: &HashSet<i64>, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM events NOT INDEXED WHERE id IN (SELECT value FROM json_each(?6))
             AND {HELD} AND message_kind != ?5 AND ord < ?3 ORDER BY ord DESC LIMIT +?4"
        );
        self.db.all(&sql, params![self.session, self.snapshot, ord, limit, self.hidden_kind, Json(events)], from_row)
    }

    pub fn after(&self, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        self.range("ord > ?3 ORDER BY ord", ord, limit)
    }

    pub fn all(&self) -> Result<Vec<MessageRow>> {
        self.after(i64::MIN, u32::MAX)
    }

    pub fn count_before(&self, ord: i64) -> Result<u32> {
        let sql = format!("SELECT count(*) FROM events WHERE {HELD} AND ord < ?3 AND message_kind != ?4");
        self.db.value(&sql, [self.session, self.snapshot, ord, self.hidden_kind])
    }

    /// Authored prompts that were not retracted.
    pub fn prompts_after(&self, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        self.prompts("ord > ?3 ORDER BY ord", ord, limit)
    }

    /// The prompt whose turn an order key falls in.
    pub fn prompt_at(&self, ord: i64) -> Result<Option<MessageRow>> {
        Ok(self.prompts("ord <= ?3 ORDER BY ord DESC", ord, 1)?.pop())
    }

    pub fn count_prompts(&self) -> Result<u32> {
        let sql = format!(
            "SELECT count(*) FROM events INDEXED BY prompts_in_order
             WHERE {HELD} AND message_kind = 0 AND kind != {MESSAGE_RETRACT}"
        );
        self.db.value(&sql, [self.session, self.snapshot])
    }

    /// The highest order key ever used, or 0.
    pub fn last_ord(&self) -> Result<i64> {
        self.db.value("SELECT coalesce(max(ord), 0) FROM events WHERE session = ? AND ord IS NOT NULL", [self.session])
    }

    fn range(&self, bound: &str, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        let sql = format!("SELECT {COLUMNS} FROM events WHERE {HELD} AND message_kind != ?5 AND {bound} LIMIT +?4");
        self.db.all(&sql, params![self.session, self.snapshot, ord, limit, self.hidden_kind], from_row)
    }

    fn prompts(&self, bound: &str, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM events INDEXED BY prompts_in_order
             WHERE {HELD} AND message_kind = 0 AND kind != {MESSAGE_RETRACT} AND {bound} LIMIT +?4"
        );
        self.db.all(&sql, params![self.session, self.snapshot, ord, limit], from_row)
    }
}
