//! What Codex keeps about threads outside their files: the name index and the state database.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use threadkeep_model::Problem;

use super::rollout;
use crate::reading::files::{folder_of, optional, recorded_components};
use crate::reading::log::Log;
use crate::reading::sqlite::{self, Snapshot};
use crate::reading::walk::Walk;
use crate::{Environment, ReadError, Scope};

const NAME_INDEX: &str = "session_index.jsonl";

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
    vec![root.join(NAME_INDEX), sqlite::beside(&database, "-wal"), database]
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

fn read_database(path: &Path) -> Result<Option<Catalog>, Problem> {
    optional(sqlite::list(&Scope::new(folder_of(path), []), path, threads))
}

fn threads(snapshot: &Snapshot) -> Result<Catalog, Problem> {
    if snapshot.rows("SELECT 1 FROM sqlite_schema WHERE name = 'threads'", [], |_| Ok(()))?.is_empty() {
        return Ok(Catalog::new());
    }
    let columns = ["id", "name", "rollout_path", "archived", "is_pinned"].map(|it| snapshot.or_null("threads", it));
    let rows = snapshot.rows(&format!("SELECT {} FROM threads", columns.join(", ")), [], |row| {
        let text = |column| row.get::<_, String>(column).ok().filter(|text| !text.is_empty());
        let flag = |column| row.get(column).unwrap_or(false);
        let stem = text(2).and_then(|path| Some(rollout::stem(recorded_components(&path).next()?)?.to_owned()));
        Ok((text(0).unwrap_or_default(), Listed { name: text(1), stem, is_archived: flag(3), is_pinned: flag(4) }))
    })?;
    Ok(rows.into_iter().collect())
}
