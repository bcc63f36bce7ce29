//! Judging a database file, and turning a backup into a library again.

use std::path::Path;

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::failure::is_circumstance;
use crate::ops::check;
use crate::store::{self, Sql};

/// The sessions that the backup holds no messages of.
const HOLLOW: &str = "sessions WHERE address NOT NULL AND id NOT IN (SELECT session FROM block_owners)";

/// Whether SQLite finds its own structure sound.
pub fn is_intact(path: &Path) -> Result<bool> {
    passes(path, check::is_intact)
}

/// Whether the library's own rules hold too, and every message reads back.
pub fn is_sound(path: &Path) -> Result<bool> {
    passes(path, |db| {
        // The rules are those of the current format.
        let is_current = store::ensure_known_format(db)?;
        Ok(check::is_intact(db)? && (!is_current || check::is_consistent(db)? && check::damaged_messages(db)? == 0))
    })
}

/// Brings a copy of the backup, or an empty file, to the current format, and has its sources read again.
/// False if what comes out breaks the library's rules.
pub fn revive(path: &Path) -> Result<bool> {
    let mut db = Connection::open(path)?;
    store::ensure_known_format(&db)?;
    store::migrate(&mut db)?;
    db.execute_batch(&format!(
        "UPDATE sources SET stamp = {stale}, checkpoint = NULL WHERE address IN (SELECT address FROM {HOLLOW});
         UPDATE sessions SET prompts = 0, bytes = 0, input_tokens = 0, cached_tokens = 0, output_tokens = 0
         WHERE id IN (SELECT id FROM {HOLLOW});
         UPDATE sessions SET storage_generation = storage_generation + 1;",
        stale = store::sources::STALE
    ))?;
    store::usage::settle_all(&db)?;
    Ok(check::is_intact(&db)? && check::is_consistent(&db)?)
}

/// How many listed sessions have neither their messages nor their file.
pub fn count_emptied(db: &Connection) -> Result<u32> {
    let sql = format!("SELECT transcript FROM sources WHERE address IN (SELECT address FROM {HOLLOW} AND listed)");
    Ok(db.column::<String>(&sql, [])?.iter().filter(|transcript| !Path::new(transcript).exists()).count() as u32)
}

/// Garbage makes queries fail in many ways. A failure that says nothing about the file is passed on.
pub fn unless_garbled<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(failure) if !is_circumstance(&failure) => {
            tracing::warn!("a database could not be used: {failure:#}");
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn passes(path: &Path, test: impl FnOnce(&Connection) -> Result<bool>) -> Result<bool> {
    // SQLite would take an empty file for a new database, and delete its write-ahead log.
    if !crate::folder::has_bytes(path) {
        return Ok(false);
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(unless_garbled(test(&db))? == Some(true))
}
