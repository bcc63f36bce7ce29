//! Codex keeps a private database beside its rollouts, so names go through its own program.

mod app_server;
mod write;

use std::path::{Path, PathBuf};

use super::command::{id_of, unusual_root};
use super::in_use::Lock;
use super::listing::regular_files;
use super::{Continued, Error, Handback, NewSession, Result, ResumeCommand, continuation};
use crate::codex::rollout::{self, Rollout};
use crate::codex::{Codex, lineage};
use crate::reading::files::file_name;
use crate::reading::walk::Walk;
use crate::{Environment, Found, Scope};

const ROOT_VARIABLE: &str = "CODEX_HOME";

impl Handback for Codex {
    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        // A rollout's compressed twin is only an alias.
        let all = found.files.iter().cloned().chain(found.aliases.iter().map(PathBuf::from));
        regular_files(scope, all.filter(|path| rollout::stem(file_name(path)).is_some()))
    }

    fn support_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let (ancestors, _) = lineage::ancestors(scope, &found.path, &lineage::header(scope, &found.path));
        regular_files(scope, ancestors.into_iter().map(|it| it.path).filter(|path| !found.files.contains(path)))
    }

    fn removable_files(&self, scope: &Scope, found: &Found, _: &Environment) -> Result<Vec<PathBuf>> {
        let id = id_of(found)?;
        Lock::take_existing(&scope.root.join("thread-writer-locks").join(format!("{id}.lock")))?;
        let files = self.own_files(scope, found);
        let (own, others): (Vec<_>, Vec<_>) =
            Rollout::all(&mut Walk::new(scope)).into_iter().partition(|rollout| files.contains(&rollout.path));
        let is_ours = |base: &str| base == id || own.iter().any(|rollout| rollout.rollout_id() == Some(base));
        let mut bases = others.iter().filter_map(|rollout| lineage::header(scope, &rollout.path).base);
        if bases.any(|base| is_ours(&base.thread_id)) {
            return Err(Error::Refused("A fork in Codex reads its history from this conversation's file."));
        }
        Ok(files)
    }

    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand> {
        if found.facts.archived {
            return Err(Error::Refused("This conversation is archived in Codex. Run `codex unarchive` on it first."));
        }
        if lineage::header(scope, &found.path).is_bare {
            return Err(Error::Refused("Codex no longer resumes files this old. Use \"Continue in\" instead."));
        }
        // Without `-C`, Codex goes back to the recorded folder.
        ResumeCommand::new("codex", &["-C", ".", "resume", id_of(found)?], folder)?
            .with(ROOT_VARIABLE, unusual_root(self, scope, env))
    }

    fn takes_title(&self, found: &Found) -> bool {
        Rollout::new(found.path.clone()).thread_id() == Some(&found.key)
    }

    fn deliver_title(&self, scope: &Scope, found: &Found, title: &str, environment: &Environment) -> Result<()> {
        if !self.takes_title(found) {
            return Err(Error::NO_TITLE);
        }
        if title.is_empty() || title != title.trim() {
            return Err(Error::Refused("Codex takes no name that is empty or has space around it."));
        }
        scope.open(&found.path)?;
        app_server::set_name(&scope.root, &found.key, title, environment)
    }

    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued> {
        continuation::run(self, scope, session, environment)
    }
}
