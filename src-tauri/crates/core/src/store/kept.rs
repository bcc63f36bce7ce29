//! The vault's catalogue: every version of every file that it holds.

use anyhow::Result;
use rusqlite::{Connection, Params, params};

use super::{Sql, Tx};

#[derive(Debug, Clone)]
pub struct KeptFile {
    pub path: String,
    /// The session's address when this was kept. After a move, files kept under the old one are not put back.
    pub anchor: String,
    /// Needed for resuming, but perhaps by other sessions too.
    pub is_support: bool,
    /// The name of its compressed copy in the session's vault folder.
    pub blob: String,
    pub bytes: i64,
    /// How much of the copy counts. A crash may leave more.
    pub stored_bytes: i64,
    pub stamp: i64,
    pub file_identity: i64,
    /// The hash of its first and last bytes, which tells an append from a rewrite without reading it all.
    pub edges: i64,
}

pub fn put(tx: &Tx, session: i64, file: &KeptFile) -> Result<()> {
    let KeptFile { path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges } = file;
    tx.run(
        "INSERT INTO kept_files (session, path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (blob)
         DO UPDATE SET anchor = ?3, bytes = ?6, stored_bytes = ?7, stamp = ?8, file_identity = ?9, edges = ?10",
        params![session, path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges],
    )
    .map(drop)
}

pub fn latest(db: &Connection, session: i64, path: &str) -> Result<Option<KeptFile>> {
    Ok(select(db, "session = ? AND path = ? ORDER BY id DESC LIMIT 1", params![session, path])?.pop())
}

/// Every version, oldest first.
pub fn all(db: &Connection, session: i64) -> Result<Vec<KeptFile>> {
    select(db, "session = ? ORDER BY id", [session])
}

/// The last version of each file that belongs to the session where it is now.
pub fn current(db: &Connection, session: i64) -> Result<Vec<KeptFile>> {
    let clause = "id IN (SELECT max(kept_files.id) FROM kept_files JOIN sessions ON sessions.id = session
                  WHERE session = ? AND anchor = address GROUP BY path)";
    select(db, clause, [session])
}

fn select(db: &Connection, clause: &str, params: impl Params) -> Result<Vec<KeptFile>> {
    let columns = "path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges";
    db.all(&format!("SELECT {columns} FROM kept_files WHERE {clause}"), params, |row| {
        let (path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges) = row.try_into()?;
        Ok(KeptFile { path, anchor, is_support, blob, bytes, stored_bytes, stamp, file_identity, edges })
    })
}
