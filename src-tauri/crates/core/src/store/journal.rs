//! Work that spans transactions or files. An entry stays until its work is finished.

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::steps::Operation;
use super::{Json, Sql, Tx};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Entry {
    Adoption(Adoption),
    /// The rows are gone; their traces in the index, the vault and the database's free space may not be.
    Purge {
        sessions: Vec<Purged>,
    },
    Files(FileWork),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Purged {
    pub id: i64,
    pub key: String,
}

/// Work in an agent's folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "work", rename_all = "snake_case")]
pub enum FileWork {
    PutBack { session: i64 },
    Remove { session: i64, files: Vec<PathBuf> },
    Rename(Renames),
    Continue { operation: String },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Renames {
    pub session: i64,
    pub root: String,
    pub pairs: Vec<(PathBuf, PathBuf)>,
}

/// A move in which at least one linked session gets its `SessionRef`. Committing removes the entry.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Adoption {
    pub operation: Operation,
    pub content_ready: bool,
    pub sessions: Vec<Mover>,
    pub workspace: i64,
    pub spot: Spot,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mover {
    pub session: i64,
    /// Used only if the session has no id by then.
    pub reserved_id: String,
    /// As observed when the move began. A late commit must not overwrite a newer move.
    pub placement_mark: i64,
    pub file_generation: i64,
}

/// A place within a workspace.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spot {
    ByActivity,
    Before(i64),
    Last,
}

pub fn put(tx: &Tx, operation: &str, entry: &Entry) -> Result<()> {
    tx.run("INSERT OR REPLACE INTO journal VALUES (?, ?)", params![operation, Json(entry)]).map(drop)
}

pub fn contains(db: &Connection, operation: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM journal WHERE operation = ?)", [operation])
}

/// False if another process finished the entry first.
pub fn remove(tx: &Tx, operation: &str) -> Result<bool> {
    Ok(tx.run("DELETE FROM journal WHERE operation = ?", [operation])? > 0)
}

pub fn pending(db: &Connection) -> Result<Vec<(String, Entry)>> {
    let sql = "SELECT operation, entry FROM journal ORDER BY rowid";
    db.all(sql, [], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))
}
