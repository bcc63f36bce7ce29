//! Reasonix's canonical sessions take commits under its own locks. Legacy titles go through `Source::lock_title`.

mod commit;
mod system_prompt;
mod title;
mod write;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::command::{checked_id, project_folder, recorded_folder, text_of, unusual_root};
use super::in_use::Lock;
use super::listing::regular_files;
use super::{Continued, Error, Handback, NewSession, Result, ResumeCommand, continuation};
use crate::reading::files::{file_name, folder_of};
use crate::reading::log::Log;
use crate::reasonix::canonical::folder::FRAMES;
use crate::reasonix::canonical::frames::Frames;
use crate::reasonix::{Reasonix, places};
use crate::{Environment, Found, Scope, SourceParent};

/// What follows a legacy session's name in its files and folders. Its locks stay where they are.
const LEGACY_ENDINGS: &[&str] = &[
    "jsonl",
    "events.jsonl",
    "jsonl.meta",
    "meta.json",
    "event-index.json",
    "display-index.json",
    "conflicts.jsonl",
    "guardian.jsonl",
    "turns.jsonl",
    "jsonl.telemetry.json",
    "goal-state.json",
    "context.json",
    "recovery.json",
    "pinned-context.json",
    "transcript-projection.json",
    "acp.json",
    "events.jsonl.damaged",
    "ckpt",
    "jobs",
    "inbox",
];
const BLOBS: &str = ".content-v1";
const MAX_SLUG_BYTES: usize = 255;

impl Handback for Reasonix {
    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let rest = if places::is_legacy(&found.key) {
            LEGACY_ENDINGS.iter().map(|ending| found.path.with_extension(ending)).collect()
        } else {
            vec![found.path.clone()]
        };
        regular_files(scope, found.files.iter().cloned().chain(rest))
    }

    fn support_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let path = found.path.join(FRAMES);
        let Ok(log) = Log::open(scope, &path) else { return Vec::new() };
        let Ok(mut frames) = Frames::new(&log.file, 0, log.stamp.size) else { return Vec::new() };
        let events = std::iter::from_fn(|| frames.commit().ok()).flat_map(|commit| commit.events);
        let digests: BTreeSet<String> = events.filter_map(|event| Some(event.payload_ref?.digest)).collect();
        let sound = digests.iter().filter(|digest| digest.len() == 64 && hex::decode(digest).is_ok());
        regular_files(scope, sound.flat_map(|digest| blob_paths(folder_of(&found.path), digest)))
    }

    fn removable_files(&self, scope: &Scope, found: &Found, _: &Environment) -> Result<Vec<PathBuf>> {
        let locks = if places::is_desktop(&found.key) {
            return Err(Error::Refused("Reasonix Desktop lists this conversation in its registry. Delete it there."));
        } else if !places::is_legacy(&found.key) {
            writer_locks(&found.path)
        } else if found.fragment.is_some() || !found.aliases.is_empty() {
            // Only the heads of a log with several have either.
            return Err(Error::Refused("Reasonix keeps other conversations in the same file."));
        } else {
            ["jsonl.lease.lock", "jsonl.lock"].map(|ending| found.path.with_extension(ending))
        };
        locks.iter().try_for_each(|path| Lock::take_existing(path).map(drop))?;
        Ok(self.own_files(scope, found))
    }

    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand> {
        if matches!(found.facts.parent, Some(SourceParent::Subagent { .. })) {
            return Err(Error::SUBAGENT);
        }
        let command = if !places::is_legacy(&found.key) {
            let finds_it = |it: &PathBuf| it.to_str().is_some_and(|it| store(scope, it) == folder_of(&found.path));
            let folder = [project_folder(folder)?].into_iter().chain(recorded_folder(found)).find(finds_it);
            let id = checked_id(file_name(&found.path))?;
            ResumeCommand::new("reasonix", &["--resume", id], &folder.ok_or(Error::TIED_TO_FOLDER)?)?
        } else if found.owns_title {
            ResumeCommand::new("reasonix", &["--resume", text_of(&found.path)?], folder)?
        } else {
            return Err(Error::Refused("Reasonix resumes only this file's current branch. Use \"Continue in\"."));
        };
        let is_home = env.folder("REASONIX_HOME").is_some_and(|home| Scope::new(&home, []).root == scope.root);
        let variable = if is_home { "REASONIX_HOME" } else { "REASONIX_STATE_HOME" };
        command.with(variable, unusual_root(self, scope, env))
    }

    fn takes_title(&self, found: &Found) -> bool {
        found.files.first().is_some_and(|log| log.ends_with(FRAMES))
    }

    fn deliver_title(&self, scope: &Scope, found: &Found, title: &str, _: &Environment) -> Result<()> {
        if self.takes_title(found) { title::deliver(scope, found, title) } else { Err(Error::NO_TITLE) }
    }

    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued> {
        continuation::run(self, scope, session, environment)
    }
}

/// In the order in which Reasonix takes them.
fn writer_locks(session: &Path) -> [PathBuf; 2] {
    [session.with_file_name(format!(".{}.ownership.lock", file_name(session))), session.join("writer.lock")]
}

/// A blob and its index.
fn blob_paths(store: &Path, digest: &str) -> [PathBuf; 2] {
    let place = |kind| store.join(BLOBS).join(kind).join(&digest[..2]).join(&digest[2..4]).join(digest);
    [place("objects"), place("indexes").with_extension("json")]
}

/// The only store in which Reasonix looks for an id when it is started in `folder`.
fn store(scope: &Scope, folder: &str) -> PathBuf {
    let mut slug = folder.replace(['/', '\\', ':'], "-");
    if cfg!(windows) {
        slug = slug.to_lowercase();
    }
    if slug.len() > MAX_SLUG_BYTES {
        let fnv1a = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let ending = format!("-{:016x}", slug.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1a));
        slug = threadkeep_model::text::head(&slug, MAX_SLUG_BYTES - ending.len()).to_owned() + &ending;
    }
    Scope::new(&scope.root.join(places::PROJECTS).join(slug).join(places::STORE), []).root
}
