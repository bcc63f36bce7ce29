//! What Codex keeps about threads outside their files: the name index and the state database.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;
use threadkeep_model::{Cause, Problem};

use super::rollout;
use crate::reading::files::{folder_of, io_problem, optional, recorded_components};
use crate::reading::log::{Log, Stamp};
use crate::reading::walk::Walk;
use crate::{Environment, ReadError, Scope};

const NAME_INDEX: &str = "session_index.jsonl";
const ATTEMPTS: usize = 4;

#[derive(Default)]
pub struct Listed {
    pub name: Option<String>,
    /// Of the file in use. The recorded path may be another machine's.
    pub stem: Option<String>,
    pub is_archived: bool,
    pub is_pinned: bool,
}

type Catalog = HashMap<String, Listed>;

pub fn files(root: &Path, environment: &Environment) -> Vec<PathBuf> {
    let database = database_path(root, environment);
    vec![root.join(NAME_INDEX), wal_of(&database), database]
}

pub fn read(walk: &mut Walk, environment: &Environment) -> Catalog {
    let mut catalog = walk.note(read_database(&database_path(&walk.scope.root, environment))).unwrap_or_default();
    for (id, name) in read_name_index(walk) {
        catalog.entry(id).or_default().name.get_or_insert(name);
    }
    catalog
}

fn read_name_index(walk: &mut Walk) -> HashMap<String, String> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
        thread_name: String,
    }
    let path = walk.scope.root.join(NAME_INDEX);
    let mut names = HashMap::new();
    let Some(mut log) = walk.note(optional(Log::open(walk.scope, &path))) else { return names };
    let outcome = log.records(|line, _| {
        let named: Named = serde_json::from_str(line)?;
        names.insert(named.id, named.thread_name);
        Ok(())
    });
    walk.problems.append(&mut log.problems);
    if let Err(ReadError::Unreadable(problem)) = outcome {
        walk.problems.push(problem);
    }
    names
}

/// The `state_<n>.sqlite` with the highest number.
fn database_path(root: &Path, environment: &Environment) -> PathBuf {
    let configured = configured_home(root, environment).or_else(|| environment.folder("CODEX_SQLITE_HOME"));
    let home = configured.as_deref().unwrap_or(root);
    let number = |name: &str| name.strip_prefix("state_")?.strip_suffix(".sqlite")?.parse::<u32>().ok();
    let numbers = fs::read_dir(home).into_iter().flatten().flatten().filter_map(|at| number(at.file_name().to_str()?));
    home.join(format!("state_{}.sqlite", numbers.max().unwrap_or(5)))
}

fn configured_home(root: &Path, environment: &Environment) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Config {
        sqlite_home: PathBuf,
    }
    // People keep their settings elsewhere and link to them.
    let path = root.join("config.toml");
    let bytes = Scope::new(&path, []).read_whole(&path).ok()?;
    memchr::memmem::find(&bytes, b"sqlite_home")?;
    let home = toml::from_slice::<Config>(&bytes).ok()?.sqlite_home;
    Some(home.strip_prefix("~").map_or_else(|_| root.join(&home), |rest| environment.home().join(rest)))
}

fn wal_of(database: &Path) -> PathBuf {
    database.with_extension("sqlite-wal")
}

/// SQLite creates and writes files beside a WAL database even to read it. So the database is opened as immutable,
/// or copied elsewhere when its log holds changes, and read again if Codex wrote to it meanwhile.
fn read_database(path: &Path) -> Result<Option<Catalog>, Problem> {
    let scope = Scope::new(folder_of(path), []);
    for _ in 0..ATTEMPTS {
        let Some(database) = optional(Log::open(&scope, path))? else { return Ok(None) };
        let wal_path = wal_of(path);
        let wal = optional(Log::open(&scope, &wal_path))?.filter(|wal| wal.stamp.size > 0);
        let copy = wal.map(|wal| copy_aside(&database.file, &wal.file)).transpose();
        let copy = copy.map_err(|error| io_problem(path, &error))?;
        let connection = match &copy {
            Some(folder) => Connection::open(folder.path().join("state")),
            None => open_immutable(path),
        };
        let threads = connection.and_then(|connection| threads(&connection));
        if fs::metadata(path).is_ok_and(|now| Stamp::from(&now) == database.stamp) {
            return threads.map(Some).map_err(|_| Problem::new(path, Cause::Damaged));
        }
    }
    Err(Problem::new(path, Cause::ReadFailed))
}

fn copy_aside(mut database: &File, mut wal: &File) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("threadkeep-").tempdir()?;
    io::copy(&mut database, &mut File::create(folder.path().join("state"))?)?;
    io::copy(&mut wal, &mut File::create(folder.path().join("state-wal"))?)?;
    Ok(folder)
}

fn open_immutable(path: &Path) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

fn threads(connection: &Connection) -> rusqlite::Result<Catalog> {
    // Closing a copy need not bring it up to date.
    connection.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let mut names = connection.prepare("SELECT name FROM pragma_table_info('threads')")?;
    let present: Vec<String> = names.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if present.is_empty() {
        return Ok(Catalog::new());
    }
    // The schema is Codex's own, and older ones lack some of these.
    let columns = ["id", "name", "rollout_path", "archived", "is_pinned"]
        .map(|column| if present.iter().any(|name| name == column) { column } else { "NULL" });
    let mut query = connection.prepare(&format!("SELECT {} FROM threads", columns.join(", ")))?;
    let rows = query.query_map([], |row| {
        let text = |column| row.get::<_, String>(column).ok().filter(|text| !text.is_empty());
        let flag = |column| row.get(column).unwrap_or(false);
        let stem = text(2).and_then(|path| Some(rollout::stem(recorded_components(&path).next()?)?.to_owned()));
        Ok((text(0).unwrap_or_default(), Listed { name: text(1), stem, is_archived: flag(3), is_pinned: flag(4) }))
    })?;
    rows.collect()
}
