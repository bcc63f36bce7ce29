//! Claude Code: one file per session, whose records form a tree.

mod blocks;
pub mod discover;
mod pieces;
mod read;
mod record;
mod spill;
mod tree;
pub mod user_text;

use std::path::{Path, PathBuf};

use threadkeep_model::Agent;

use crate::{Discovery, Environment, Found, ReadResult, Scope, Sink, Source};

pub struct ClaudeCode;

impl Source for ClaudeCode {
    fn agent(&self) -> Agent {
        Agent::ClaudeCode
    }

    fn version(&self) -> u32 {
        1
    }

    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        vec![environment.folder("CLAUDE_CONFIG_DIR").unwrap_or_else(|| environment.home().join(".claude"))]
    }

    fn folders(&self, root: &Path) -> Vec<PathBuf> {
        vec![root.join(discover::PROJECTS)]
    }

    fn catalog_files(&self, _: &Path, _: &Environment) -> Vec<PathBuf> {
        Vec::new()
    }

    fn discover(&self, scope: &Scope, _: &Environment) -> Discovery {
        discover::discover(scope)
    }

    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        read::read(scope, found, checkpoint, sink)
    }
}
