//! Gemini CLI: one file per session, a log of changes to replay or, in older versions, one JSON document.

pub mod discover;
mod origin;
pub mod pieces;
mod read;
mod record;
mod replay;
pub mod results;

use std::path::{Path, PathBuf};

use threadkeep_model::Agent;

use crate::{Discovery, Environment, Found, ReadResult, Scope, Sink, Source};

pub struct GeminiCli;

impl Source for GeminiCli {
    fn agent(&self) -> Agent {
        Agent::GeminiCli
    }

    fn version(&self) -> u32 {
        1
    }

    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        let home = environment.folder("GEMINI_CLI_HOME").unwrap_or_else(|| environment.home().to_owned());
        let sandboxed = cfg!(target_os = "macos").then(|| home.join(".cache"));
        [home].into_iter().chain(sandboxed).map(|folder| folder.join(".gemini")).collect()
    }

    fn folders(&self, root: &Path) -> Vec<PathBuf> {
        vec![root.join(discover::PROJECTS)]
    }

    fn catalog_files(&self, root: &Path, _: &Environment) -> Vec<PathBuf> {
        vec![root.join(discover::REGISTRY)]
    }

    fn discover(&self, scope: &Scope, _: &Environment) -> Discovery {
        discover::discover(scope)
    }

    fn read(&self, scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
        read::read(scope, found, checkpoint, sink)
    }
}
