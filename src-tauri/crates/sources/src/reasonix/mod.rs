//! Reasonix: legacy sessions (a transcript with sidecars) and canonical ones (a folder with a log of commits).

mod branch_meta;
pub mod canonical;
mod desktop;
mod discover;
mod history;
mod legacy;
mod message;
mod meta_lock;
pub mod places;
mod project;
pub mod user_text;

use std::path::{Path, PathBuf};

pub use branch_meta::BranchMeta;
pub use meta_lock::BranchMetaLock;
use threadkeep_model::Agent;

use crate::{Discovery, Environment, Found, ReadResult, Scope, Sink, Source, TitleError, TitleLock};

pub struct Reasonix;

impl Source for Reasonix {
    fn agent(&self) -> Agent {
        Agent::Reasonix
    }

    fn version(&self) -> u32 {
        1
    }

    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        vec![environment.folder("REASONIX_STATE_HOME").unwrap_or_else(|| reasonix_home(environment))]
    }

    fn folders(&self, root: &Path) -> Vec<PathBuf> {
        use places::{DESKTOP, LEGACY, PROJECTS, STORE, STORE_V3};
        [PROJECTS, LEGACY, STORE, STORE_V3, DESKTOP].map(|name| root.join(name)).into()
    }

    fn catalog_files(&self, root: &Path, _: &Environment) -> Vec<PathBuf> {
        desktop::files(root).into()
    }

    fn discover(&self, scope: &Scope, _: &Environment) -> Discovery {
        discover::discover(scope)
    }

    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        let read = if places::is_legacy(&found.key) { legacy::read } else { canonical::read };
        read(scope, found, checkpoint, sink)
    }

    fn lock_title(&self, found: &Found) -> Result<Box<dyn TitleLock>, TitleError> {
        Ok(Box::new(BranchMetaLock::acquire(&found.path)?.with_fallback_title(found.facts.title.clone())))
    }
}

/// Where Reasonix keeps its settings, keys and plugins, and unless told otherwise its sessions.
pub fn reasonix_home(environment: &Environment) -> PathBuf {
    let home = environment.home();
    environment.folder("REASONIX_HOME").unwrap_or_else(|| {
        if cfg!(windows) {
            environment.folder("APPDATA").unwrap_or_else(|| home.join("AppData").join("Roaming")).join("reasonix")
        } else {
            home.join(".reasonix")
        }
    })
}
