//! Reading a WAL database in place without writing to it or beside it. It holds credentials, so it is never copied.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};
use threadkeep_model::{Cause, Problem};

use crate::Scope;
use crate::reading::files::io_problem;
use crate::reading::log::Stamp;

const ATTEMPTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(10);
const SHARED: &str = "readonly_shm=1";
const UNLOCKED: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

/// One read transaction.
pub struct Snapshot {
    pub connection: Connection,
    /// With symlinks resolved.
    pub path: PathBuf,
    /// The file as it was, where no lock keeps OpenCode from changing it.
    unguarded: Option<Stamp>,
}

impl Snapshot {
    /// SQLite's own waiting would outlast an exit of OpenCode, and then create anew the log that the exit removed.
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
            // OpenCode is running, or crashed. SQLite then takes its usual locks but leaves the index as it is.
            Some(_) if is_shared => SHARED,
            // A backup that has the log without its index, which is then built in memory.
            Some(log) if log.len() > 0 => UNLOCKED,
            _ => "immutable=1",
        };
        let connection = connect(&resolved, options).map_err(|error| problem(path, &error))?;
        Ok(Self { connection, path: resolved, unguarded: (!is_shared).then(|| Stamp::from(&metadata)) })
    }

    /// Fails if what was read may be torn.
    pub fn verify(&self) -> Result<(), Problem> {
        let is_same = |before| fs::metadata(&self.path).is_ok_and(|now| Stamp::from(&now) == before);
        if self.unguarded.is_none_or(is_same) { Ok(()) } else { Err(Problem::new(&self.path, Cause::ReadFailed)) }
    }
}

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn problem(path: &Path, error: &rusqlite::Error) -> Problem {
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
