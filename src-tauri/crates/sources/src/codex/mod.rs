//! Codex: a thread is one rollout file, or several after a rewind or a fork.

mod catalog;
mod discover;
pub mod lineage;
pub mod output;
mod read;
mod record;
pub mod rollout;
mod script;
pub mod speech;
mod thread;
mod tools;
mod usage;

use std::path::{Path, PathBuf};

use threadkeep_model::Agent;

use crate::{Discovery, Environment, Found, ReadResult, Scope, Sink, Source};

pub struct Codex;

impl Source for Codex {
    fn agent(&self) -> Agent {
        Agent::Codex
    }

    fn version(&self) -> u32 {
        1
    }

    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        vec![environment.folder("CODEX_HOME").unwrap_or_else(|| environment.home().join(".codex"))]
    }

    fn folders(&self, root: &Path) -> Vec<PathBuf> {
        rollout::folders(root).into()
    }

    fn catalog_files(&self, root: &Path, environment: &Environment) -> Vec<PathBuf> {
        catalog::files(root, environment)
    }

    fn discover(&self, scope: &Scope, environment: &Environment) -> Discovery {
        discover::discover(scope, environment)
    }

    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        read::read(scope, found, checkpoint, sink)
    }
}
