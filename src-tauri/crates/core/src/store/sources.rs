//! How far each file has been read, which addresses are known, and what must not come back.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::{Connection, params};

use super::{Sql, Tx};
use crate::ids;

/// No real stamp has this value, so a source that has it is read again.
pub const STALE: i64 = 0;

#[derive(Debug, Clone)]
pub struct SourceRow {
    pub address: String,
    pub root: String,
    pub identity: String,
    pub transcript: String,
    pub file_identity: Option<i64>,
    pub stamp: i64,
    pub reader_version: u32,
    pub checkpoint: Option<Vec<u8>>,
}

pub fn find(db: &Connection, address: &str) -> Result<Option<SourceRow>> {
    let sql = "SELECT root, identity, transcript, file_identity, stamp, reader_version, checkpoint
               FROM sources WHERE address = ?";
    db.first(sql, [address], |row| {
        Ok(SourceRow {
            address: address.to_owned(),
            root: row.get(0)?,
            identity: row.get(1)?,
            transcript: row.get(2)?,
            file_identity: row.get(3)?,
            stamp: row.get(4)?,
            reader_version: row.get(5)?,
            checkpoint: row.get(6)?,
        })
    })
}

pub fn stamp(db: &Connection, address: &str) -> Result<Option<i64>> {
    db.maybe("SELECT stamp FROM sources WHERE address = ?", [address])
}

pub fn put(tx: &Tx, source: &SourceRow, aliases: &[String]) -> Result<()> {
    let SourceRow { address, root, identity, transcript, file_identity, stamp, reader_version, checkpoint } = source;
    tx.run(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
        params![address, root, identity, transcript, file_identity, stamp, reader_version, checkpoint],
    )?;
    for alias in aliases {
        tx.run("INSERT OR REPLACE INTO aliases VALUES (?, ?)", [alias, identity])?;
    }
    Ok(())
}

/// The identity behind an address that was ever read, whether or not its file still exists.
pub fn identity_at(db: &Connection, address: &str) -> Result<Option<String>> {
    db.maybe(
        "SELECT identity FROM sources WHERE address = ?1 UNION ALL SELECT identity FROM aliases WHERE address = ?1",
        [address],
    )
}

pub fn tombstones(db: &Connection, identity: &str) -> Result<HashSet<i64>> {
    let subjects = db.column("SELECT subject FROM tombstones WHERE identity = ?", [ids::hash(identity)])?;
    Ok(subjects.into_iter().collect())
}

pub fn was_purged(db: &Connection, identity: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM tombstones WHERE identity = ?)", [ids::hash(identity)])
}
