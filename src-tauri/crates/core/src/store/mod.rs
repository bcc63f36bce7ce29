//! SQLite, the authority. One file of queries per entity; this one holds transactions.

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
mod opening;
pub mod problems;
pub mod projection;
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
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
pub use opening::{IN_USE, ensure_known_format, ensure_not_lost, migrate, wait_when_busy};
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};
use rusqlite_migration::M;
pub use sql::{Json, Named, Sql};
use threadkeep_model::ErrorCode;
use threadkeep_model::api::{Done, Hint};

use self::opening::{Access, Opened};
use crate::bus::{Bus, Notice};
use crate::failure::{as_damage, damaged, is_damage};
use crate::folder::Folder;
use crate::locks::Lease;
use crate::sync::stamp;

/// The library format, one step per released version. A released step never changes.
const MIGRATIONS: &[M] =
    &[M::up(include_str!("schema.sql")), M::up(include_str!("format_2.sql")), M::up(include_str!("format_3.sql"))];
const BUSY_PAUSE: Duration = Duration::from_millis(1);
/// About half a minute, which outlasts another process compacting a large library.
const BUSY_ATTEMPTS: i32 = 30_000;
const IDLE_READERS: usize = 4;

pub struct Store {
    folder: Folder,
    access: Access,
    /// The identity of the file that was opened.
    file: Option<i64>,
    is_damaged: AtomicBool,
    secret: Vec<u8>,
    bus: Arc<Bus>,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
    commands_waiting: AtomicUsize,
    /// Last, so that it outlives the connections.
    _in_use: Option<Lease>,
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
        let Opened { writer, access, in_use } = opening::open(folder)?;
        Ok(Self {
            folder: folder.clone(),
            access,
            file: stamp::file_identity(&folder.database()),
            is_damaged: AtomicBool::new(false),
            secret: writer.value("SELECT secret FROM library", []).map_err(as_damage)?,
            bus,
            writer: Mutex::new(writer),
            readers: Mutex::default(),
            commands_waiting: AtomicUsize::new(0),
            _in_use: in_use,
        })
    }

    pub fn is_writable(&self) -> bool {
        matches!(self.access, Access::Full) && !self.is_damaged()
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Runs work on the database. Once any has met damage, no more is run: it could only spread.
    pub fn watching<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        ensure!(!self.is_damaged(), damaged());
        work().inspect_err(|failure| {
            if is_damage(failure) && !self.is_damaged.swap(true, Ordering::Relaxed) {
                self.bus.send(Notice::Passing(Hint::LibraryDamaged(Done {})));
            }
        })
    }

    pub fn secret(&self) -> &[u8] {
        &self.secret
    }

    /// Runs `query` on one consistent snapshot. Never waits for a writer.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let pooled = self.readers.lock().pop();
        let connect = || self.ensure_same_file().and_then(|()| opening::connect(&self.folder, &self.access));
        let mut connection = pooled.map_or_else(|| self.watching(connect), Ok)?;
        let result = self.watching(|| query(&*connection.transaction()?));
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

    /// Empties the page caches.
    pub fn rest(&self) -> Result<()> {
        self.readers.lock().iter().try_for_each(|reader| reader.execute_batch("PRAGMA shrink_memory"))?;
        self.writer.lock().execute_batch("PRAGMA shrink_memory")?;
        Ok(())
    }

    /// Rewrites the database from its live rows. Deleting alone would leave copies in pages that were rebalanced.
    pub fn compact(&self) -> Result<()> {
        let writer = self.writer.lock();
        self.watching(|| Ok(writer.execute_batch("VACUUM")?))?;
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
        if let Access::Reading(reason) = &self.access {
            return Err(reason.clone().into());
        }
        let changes_before = writer.total_changes();
        let (result, has_hints) = self.watching(|| {
            let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let tx = Tx { connection: &transaction, has_hints: Cell::new(false) };
            let outcome = (change(&tx)?, tx.has_hints.get());
            self.ensure_same_file()?;
            transaction.commit()?;
            Ok(outcome)
        })?;
        if writer.total_changes() != changes_before {
            self.folder.mark_backup_due();
        }
        if has_hints {
            self.bus.committed();
        }
        Ok(result)
    }

    /// Writes to a file that was deleted or replaced would succeed, and be lost.
    fn ensure_same_file(&self) -> Result<()> {
        ensure!(stamp::file_identity(&self.folder.database()) == self.file, damaged());
        Ok(())
    }
}
