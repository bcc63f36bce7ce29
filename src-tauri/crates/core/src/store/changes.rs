//! The change table, which carries hints to every process.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{Json, Sql, Tx};

/// A follower that falls further behind than this sees a gap, and reads everything again.
const KEPT: i64 = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Metadata,
    Archived,
    Restored,
    Moved,
    Deleted,
    History,
    Tree,
    Open,
}

pub struct Change {
    pub sequence: i64,
    pub kind: ChangeKind,
    pub session_key: Option<String>,
    pub generation: i64,
    pub operation: Option<String>,
}

impl Tx<'_> {
    /// Call it after the change, so that the hint carries the new lifecycle generation.
    pub fn hint(&self, kind: ChangeKind, session: i64, operation: Option<&str>) -> Result<()> {
        self.run(
            "INSERT INTO changes (kind, session_key, generation, operation)
             SELECT ?, key, lifecycle_generation, ? FROM sessions WHERE id = ?",
            params![Json(kind), operation, session],
        )?;
        self.recorded_hint()
    }

    /// For a change that concerns no session that a client could already know.
    pub fn hint_tree(&self) -> Result<()> {
        self.hint_without_session(ChangeKind::Tree)
    }

    pub fn hint_without_session(&self, kind: ChangeKind) -> Result<()> {
        self.run("INSERT INTO changes (kind) VALUES (?)", [Json(kind)])?;
        self.recorded_hint()
    }

    fn recorded_hint(&self) -> Result<()> {
        self.has_hints.set(true);
        let sequence = self.last_insert_rowid();
        if sequence % 1000 == 0 {
            self.run("DELETE FROM changes WHERE id <= ?", [sequence - KEPT])?;
        }
        Ok(())
    }
}

pub fn latest(db: &Connection) -> Result<i64> {
    db.value("SELECT coalesce(max(id), 0) FROM changes", [])
}

pub fn after(db: &Connection, sequence: i64) -> Result<Vec<Change>> {
    let sql = "SELECT id, kind, session_key, coalesce(generation, 0), operation FROM changes WHERE id > ? ORDER BY id";
    db.all(sql, [sequence], |row| {
        Ok(Change {
            sequence: row.get(0)?,
            kind: row.get::<_, Json<_>>(1)?.0,
            session_key: row.get(2)?,
            generation: row.get(3)?,
            operation: row.get(4)?,
        })
    })
}
