//! Opening the database: new, older, lost, or in a place that cannot be written.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::Migrations;
use threadkeep_model::{Error, ErrorCode};

use super::{BUSY_ATTEMPTS, BUSY_PAUSE, MIGRATIONS, Sql};
use crate::failure::{as_damage, damaged, disk_full, kind_of};
use crate::folder::{self, Folder};
use crate::locks::Lease;

/// The lease that every process with the database open shares, and that a recovery needs to itself.
pub const IN_USE: &str = "database";

pub enum Access {
    Full,
    /// With what to tell whoever tries a change.
    Reading(Error),
}

pub struct Opened {
    pub writer: Connection,
    pub access: Access,
    pub in_use: Option<Lease>,
}

pub fn open(folder: &Folder) -> Result<Opened> {
    let (in_use, is_writable) = (Lease::wait_shared(&folder.lock(IN_USE)), folder.is_writable());
    let in_use = if is_writable { Some(in_use?) } else { in_use.ok() };
    ensure_not_lost(folder)?;
    let read_only = "The library is read-only, so nothing can be changed and nothing new is read.";
    let reason = match is_writable.then(|| open_for_writing(folder)) {
        Some(Ok(Some(writer))) => return Ok(Opened { writer, access: Access::Full, in_use }),
        // Even reading takes a little space, unless the file is read as one that cannot change.
        Some(Err(failure)) if kind_of(&failure) == Some(disk_full()) => disk_full(),
        Some(Err(failure)) => return Err(failure),
        Some(Ok(None)) | None => ErrorCode::OperationFailed.because(read_only),
    };
    ensure!(folder.database().exists(), reason);
    let access = Access::Reading(reason.clone());
    let writer = connect(folder, &access)?;
    ensure!(ensure_known_format(&writer)?, reason);
    Ok(Opened { writer, access, in_use })
}

/// A database that is gone or emptied must not pass for a new library, whose backup would then replace the real one.
pub fn ensure_not_lost(folder: &Folder) -> Result<()> {
    // In this order, because another process may be making the library right now.
    ensure!(!folder.has_had_database() || folder::has_bytes(&folder.database()), damaged());
    Ok(())
}

/// False if the format is an earlier one.
pub fn ensure_known_format(db: &Connection) -> Result<bool> {
    let (version, current) = (db.value::<i64>("PRAGMA user_version", [])?, MIGRATIONS.len() as i64);
    let newer = "This library was made by a newer Threadkeep. Update to open it.";
    ensure!(version <= current, ErrorCode::LibraryUnavailable.because(newer));
    // Tables with no version are another program's, or ours with a broken header.
    let sql = "SELECT user_version < 1 AND EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_user_version";
    ensure!(version > 0 || !db.value::<bool>(sql, [])?, damaged());
    Ok(version == current)
}

pub fn migrate(db: &mut Connection) -> Result<()> {
    db.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")?;
    Ok(Migrations::from_slice(MIGRATIONS).to_latest(db)?)
}

pub fn connect(folder: &Folder, access: &Access) -> Result<Connection> {
    let path = folder.database();
    configure(match access {
        Access::Full => Connection::open(path)?,
        Access::Reading(_) => {
            let has_log = folder::has_bytes(&path.with_extension("sqlite-wal"));
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Connection::open_with_flags(format!("{}?immutable={}", uri(&path), !has_log), flags)?
        }
    })
}

pub fn wait_when_busy(connection: &mut Connection) -> Result<()> {
    // SQLite's own handler backs off to 100 ms, and would keep missing the short gaps between sync transactions.
    Ok(connection.busy_handler(Some(|attempt| {
        std::thread::sleep(BUSY_PAUSE);
        attempt < BUSY_ATTEMPTS
    }))?)
}

/// `None` if the file is read-only.
fn open_for_writing(folder: &Folder) -> Result<Option<Connection>> {
    folder::create_private_file(&folder.database())?;
    let writer = Connection::open(folder.database())?;
    if writer.is_readonly("main")? {
        return Ok(None);
    }
    let mut writer = configure(writer).map_err(as_damage)?;
    if !ensure_known_format(&writer)? {
        let _lease = Lease::wait(&folder.lock("migration"))?;
        migrate(&mut writer)?;
    }
    Ok(Some(writer))
}

fn configure(mut connection: Connection) -> Result<Connection> {
    wait_when_busy(&mut connection)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Otherwise SQLite compiles a cached statement again whenever a value that a partial index might suit is bound.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 16777216;",
    )?;
    Ok(connection)
}

fn uri(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().iter().fold("file:".to_owned(), |mut uri, byte| {
        let _ = write!(uri, "%{byte:02X}");
        uri
    })
}
