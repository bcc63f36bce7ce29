use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use threadkeep_model::{Cause, Problem};

use super::database::Database;
use super::storage::{self, Storage};
use super::store::Store;
use crate::reading::files::{file_name, folder_of, optional};
use crate::reading::sqlite::{self, Snapshot};
use crate::reading::twins;
use crate::reading::walk::Walk;
use crate::{Discovery, Environment, Found, Scope};

pub const DATABASE: &str = "opencode.db";

pub fn data_folder(environment: &Environment) -> PathBuf {
    environment
        .folder("XDG_DATA_HOME")
        .unwrap_or_else(|| environment.home().join(".local").join("share"))
        .join("opencode")
}

/// A relative name is taken from the data folder.
pub fn named_database(environment: &Environment) -> Option<PathBuf> {
    let name = environment.variables().get(OsStr::new("OPENCODE_DB"))?;
    (!name.is_empty() && name != ":memory:").then(|| data_folder(environment).join(name))
}

/// The one in use first. They need not exist.
pub fn databases(root: &Path, environment: &Environment) -> Vec<PathBuf> {
    let is_here = |path: &PathBuf| dunce::canonicalize(folder_of(path)).ok() == dunce::canonicalize(root).ok();
    let named = named_database(environment).filter(is_here).map(|path| file_name(&path).to_owned());
    let listed =
        fs::read_dir(root).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = listed.filter(|name| name.starts_with("opencode-") && name.ends_with(".db")).collect();
    names.extend(named.iter().cloned().chain([DATABASE.to_owned()]));
    names.sort_by_cached_key(|name| (Some(name) != named.as_ref(), name != DATABASE, name.clone()));
    names.dedup();
    names.into_iter().map(|name| root.join(name)).collect()
}

pub fn discover(scope: &Scope, environment: &Environment) -> Discovery {
    let mut walk = Walk::new(scope);
    let mut sessions = Vec::new();
    for path in databases(&scope.root, environment) {
        if let Some(mut listed) = walk.note(optional(sqlite::list(scope, &path, list))) {
            sessions.append(&mut listed.sessions);
            walk.problems.append(&mut listed.problems);
        }
    }
    sessions.extend(storage::sessions(&mut walk));
    // Some versions imported the older store and left it in place.
    let updated_at = |found: &Found| match found.fragment {
        Some(_) => found.facts.updated_at,
        None => Storage { scope, path: &found.path }.session().ok()??.time.updated.0,
    };
    walk.finish(twins::fold(sessions, |copy, first| updated_at(copy) <= updated_at(first)))
}

fn list(snapshot: &Snapshot) -> Result<Discovery, Problem> {
    let database = Database { snapshot, session: "" };
    let unread = database.has_unread_tables().then(|| Problem::new(&snapshot.path, Cause::UnsupportedVersion));
    Ok(Discovery { sessions: database.sessions()?, problems: unread.into_iter().collect() })
}
