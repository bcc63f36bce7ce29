//! SQLite, the authority. One file of queries per entity; this one holds connections and transactions.

pub mod blocks;
pub mod body;
pub mod changes;
pub mod chats;
pub mod events;
pub mod facets;
pub mod journal;
pub mod kept;
pub mod listing;
pub mod messages;
pub mod problems;
pub mod sessions;
pub mod sharing;
pub mod sources;
mod sql;
pub mod steps;
pub mod titles;
pub mod turns;
pub mod usage;
pub mod workspaces;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use rusqlite_migration::{M, Migrations};
pub use sql::{Json, Named, Sql};
use threadkeep_model::ErrorCode;

use crate::bus::Bus;
use crate::folder::Folder;
use crate::locks::Lease;

/// The library format, one step per released version. A released step never changes.
const MIGRATIONS: &[M] = &[M::up(include_str!("schema.sql"))];
const BUSY_PAUSE: Duration = Duration::from_millis(1);
/// About half a minute, which outlasts another process compacting a large library.
const BUSY_ATTEMPTS: i32 = 30_000;
const IDLE_READERS: usize = 4;

pub struct Store {
    path: PathBuf,
    secret: Vec<u8>,
    bus: Arc<Bus>,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
    commands_waiting: AtomicUsize,
}

/// A write transaction. Hints recorded in it are released after it commits.
pub struct Tx<'a> {
    connection: &'a Connection,
    has_hints: Cell<bool>,
}

impl std::ops::Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
    }
}

impl Store {
    pub fn open(folder: &Folder, bus: Arc<Bus>) -> Result<Self> {
        let path = folder.database();
        let mut writer = connect(&path)?;
        let version: i64 = writer.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(
            version <= MIGRATIONS.len() as i64,
            ErrorCode::LibraryUnavailable.because("This library was made by a newer Threadkeep. Update to open it.")
        );
        if version < MIGRATIONS.len() as i64 {
            let _lease = Lease::wait(&folder.lock("migration"))?;
            writer.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")?;
            Migrations::from_slice(MIGRATIONS).to_latest(&mut writer)?;
        }
        let secret = writer.value("SELECT secret FROM library", [])?;
        let (writer, readers) = (Mutex::new(writer), Mutex::default());
        Ok(Self { path, secret, bus, writer, readers, commands_waiting: AtomicUsize::new(0) })
    }

    pub fn secret(&self) -> &[u8] {
        &self.secret
    }

    /// Runs `query` on one consistent snapshot. Never waits for a writer.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let pooled = self.readers.lock().pop();
        let mut connection = pooled.map_or_else(|| connect(&self.path), Ok)?;
        let result = query(&*connection.transaction()?);
        let mut readers = self.readers.lock();
        if readers.len() < IDLE_READERS {
            readers.push(connection);
        }
        result
    }

    /// One durable transaction for a user's command. It goes ahead of background work.
    pub fn write<T>(&self, change: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.commands_waiting.fetch_add(1, Ordering::SeqCst);
        let mut writer = self.writer.lock();
        self.commands_waiting.fetch_sub(1, Ordering::SeqCst);
        self.commit(&mut writer, change)
    }

    pub fn write_in_background<T>(&self, change: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        loop {
            let mut writer = self.writer.lock();
            if self.commands_waiting.load(Ordering::SeqCst) == 0 {
                return self.commit(&mut writer, change);
            }
            drop(writer);
            std::thread::sleep(BUSY_PAUSE);
        }
    }

    /// Rewrites the database from its live rows. Deleting alone would leave copies in pages that were rebalanced.
    pub fn compact(&self) -> Result<()> {
        let writer = self.writer.lock();
        writer.execute_batch("VACUUM")?;
        for _ in 0..BUSY_ATTEMPTS / 100 {
            // Another process's checkpoint makes this fail at once, without the busy handler.
            if !writer.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", [])? {
                return Ok(());
            }
            std::thread::sleep(BUSY_PAUSE * 100);
        }
        Err(ErrorCode::OperationBusy.into())
    }

    fn commit<T>(&self, writer: &mut Connection, change: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let tx = Tx { connection: &transaction, has_hints: Cell::new(false) };
        let result = change(&tx)?;
        let has_hints = tx.has_hints.get();
        transaction.commit()?;
        if has_hints {
            self.bus.committed();
        }
        Ok(result)
    }
}

fn connect(path: &std::path::Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    // SQLite's own handler backs off to 100 ms, and would keep missing the short gaps between sync transactions.
    connection.busy_handler(Some(|attempt| {
        std::thread::sleep(BUSY_PAUSE);
        attempt < BUSY_ATTEMPTS
    }))?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 16777216;",
    )?;
    Ok(connection)
}
