//! Reading an agent's WAL database in place, without writing to it or beside it. It may hold credentials.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row, ffi};
use threadkeep_model::{Cause, Problem};

use super::files::{contained, io_problem};
use super::stamp::Stamp;
use crate::Scope;

const ATTEMPTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(10);
const SHARED: &str = "readonly_shm=1";
const UNLOCKED: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

/// One read transaction.
pub struct Snapshot {
    pub connection: Connection,
    /// With symlinks resolved.
    pub path: PathBuf,
    /// The file as it was, where no lock keeps the agent from changing it.
    unguarded: Option<Stamp>,
}

impl Snapshot {
    /// SQLite's own waiting would outlast an exit of the agent, and then create anew the log that the exit removed.
    pub fn open(scope: &Scope, path: &Path) -> Result<Self, Problem> {
        for _ in 1..ATTEMPTS {
            match Self::open_now(scope, path) {
                Err(problem) if problem.cause == Cause::ReadFailed => std::thread::sleep(PAUSE),
                outcome => return outcome,
            }
        }
        Self::open_now(scope, path)
    }

    /// Only SQLite may open the file: closing any other handle would release this process's locks on it.
    fn open_now(scope: &Scope, path: &Path) -> Result<Self, Problem> {
        let resolved = dunce::canonicalize(path).map_err(|error| io_problem(path, &error))?;
        let metadata = fs::metadata(&resolved).map_err(|error| io_problem(path, &error))?;
        let [log, index] = ["-wal", "-shm"].map(|suffix| fs::metadata(beside(&resolved, suffix)).ok());
        if !scope.contains(&resolved) {
            return Err(Problem::new(path, Cause::LinkLeadsOutside));
        }
        if !metadata.is_file() || log.iter().chain(&index).any(|file| !file.is_file()) {
            return Err(Problem::new(path, Cause::NotAFile));
        }
        let is_shared = log.is_some() && index.is_some();
        let options = match log {
            // The agent is running, or crashed. SQLite then takes its usual locks but leaves the index as it is.
            Some(_) if is_shared => SHARED,
            // A backup that has the log without its index, which is then built in memory.
            Some(log) if log.len() > 0 => UNLOCKED,
            _ => "immutable=1",
        };
        let connection = connect(&resolved, options).map_err(|error| problem(path, &error))?;
        Ok(Self { connection, path: resolved, unguarded: (!is_shared).then(|| Stamp::from(&metadata)) })
    }

    /// `expression`, if the schema has what it needs. Agents' schemas change often.
    pub fn or_null<'e>(&self, table: &str, expression: &'e str) -> &'e str {
        if self.connection.prepare(&format!("SELECT {expression} FROM {table}")).is_ok() { expression } else { "NULL" }
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        map: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Problem> {
        let rows = self.connection.prepare_cached(sql).and_then(|mut query| query.query_map(params, map)?.collect());
        // An error in a file that changed under the read says nothing about the file.
        rows.map_err(|error| self.verify().err().unwrap_or_else(|| problem(&self.path, &error)))
    }

    /// Fails if what was read may be torn.
    pub fn verify(&self) -> Result<(), Problem> {
        let is_same = |before| fs::metadata(&self.path).is_ok_and(|now| Stamp::from(&now) == before);
        if self.unguarded.is_none_or(is_same) { Ok(()) } else { Err(Problem::new(&self.path, Cause::ReadFailed)) }
    }
}

/// Reads a database for a listing. A read without locks fails if the agent starts meanwhile, and is then made again.
pub fn list<T>(scope: &Scope, path: &Path, read: impl Fn(&Snapshot) -> Result<T, Problem>) -> Result<T, Problem> {
    let attempt = || {
        let snapshot = Snapshot::open(scope, path)?;
        let listed = contained(path, || read(&snapshot))??;
        snapshot.verify().map(|()| listed)
    };
    attempt().or_else(|problem| if problem.cause == Cause::ReadFailed { attempt() } else { Err(problem) })
}

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn problem(path: &Path, error: &rusqlite::Error) -> Problem {
    let cause = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Cause::Damaged,
        Some(ErrorCode::PermissionDenied) => Cause::PermissionDenied,
        // A table or column that is not there.
        Some(ErrorCode::Unknown) | None => Cause::UnsupportedVersion,
        Some(_) => Cause::ReadFailed,
    };
    Problem::new(path, cause)
}

fn connect(path: &Path, options: &str) -> rusqlite::Result<Connection> {
    let failure = |code| rusqlite::Error::SqliteFailure(ffi::Error::new(code), None);
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // The file is known to be there, so a failure to open it is a refusal.
    let opened = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags);
    let connection = opened.map_err(|_| failure(ffi::SQLITE_PERM))?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    if options == UNLOCKED {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    connection.execute_batch("BEGIN")?;
    // Prepared first, so that as little as possible comes between the last look at the index and the lock.
    let mut lock = connection.prepare("PRAGMA schema_version")?;
    if options == SHARED && !beside(path, "-shm").exists() {
        return Err(failure(ffi::SQLITE_BUSY));
    }
    lock.query_row([], |_| Ok(()))?;
    drop(lock);
    Ok(connection)
}
