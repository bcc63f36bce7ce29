//! OpenCode: all sessions in one SQLite database or, in older versions, a JSON file for every message and part.

mod database;
pub mod discover;
mod message;
mod read;
mod record;
pub mod storage;
mod store;

use std::path::{Path, PathBuf};

use threadkeep_model::Agent;

use crate::reading::files::folder_of;
use crate::reading::sqlite;
use crate::{Discovery, Environment, Found, ReadResult, Scope, Sink, Source};

pub struct OpenCode;

impl Source for OpenCode {
    fn agent(&self) -> Agent {
        Agent::OpenCode
    }

    fn version(&self) -> u32 {
        1
    }

    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        let mut roots = vec![discover::data_folder(environment)];
        roots.extend(discover::named_database(environment).map(|path| folder_of(&path).to_owned()));
        roots.dedup();
        roots
    }

    fn folders(&self, root: &Path) -> Vec<PathBuf> {
        vec![root.join(storage::STORAGE)]
    }

    fn catalog_files(&self, root: &Path, environment: &Environment) -> Vec<PathBuf> {
        let databases = discover::databases(root, environment);
        databases.into_iter().flat_map(|path| [sqlite::beside(&path, "-wal"), path]).collect()
    }

    fn discover(&self, scope: &Scope, environment: &Environment) -> Discovery {
        discover::discover(scope, environment)
    }

    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        read::read(scope, found, checkpoint, sink)
    }
}
