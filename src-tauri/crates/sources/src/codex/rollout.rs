//! Rollout files and what their names say.

use std::path::{Path, PathBuf};

use crate::reading::files::file_name;
use crate::reading::walk::Walk;

const ARCHIVE: &str = "archived_sessions";
const TIME_LENGTH: usize = "2026-01-31T23-59-59".len();

pub fn folders(root: &Path) -> [PathBuf; 2] {
    [root.join("sessions"), root.join(ARCHIVE)]
}

/// Sorts oldest first, with a file ahead of its compressed form.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rollout {
    /// The file's name without its extensions.
    pub stem: String,
    pub is_archived: bool,
    pub path: PathBuf,
}

impl Rollout {
    pub fn new(path: PathBuf) -> Self {
        Self { stem: stem(file_name(&path)).unwrap_or_default().to_owned(), is_archived: false, path }
    }

    pub fn all(walk: &mut Walk) -> Vec<Self> {
        let mut all = Vec::new();
        for folder in folders(&walk.scope.root) {
            let files = walk.files_below(&folder, |name| stem(name).is_some());
            let is_archived = folder.ends_with(ARCHIVE);
            all.extend(files.into_iter().map(|file| Self { is_archived, ..Self::new(file.path) }));
        }
        all.sort_unstable();
        all
    }

    /// `None` when the file does not have Codex's own kind of name.
    pub fn thread_id(&self) -> Option<&str> {
        self.ids().and_then(|ids| ids.split('_').next())
    }

    /// The thread's id for its first file; a rewind's file has one of its own.
    pub fn rollout_id(&self) -> Option<&str> {
        self.ids().and_then(|ids| ids.rsplit('_').next())
    }

    fn ids(&self) -> Option<&str> {
        let ids = self.stem.strip_prefix("rollout-")?.get(TIME_LENGTH..)?.strip_prefix('-')?;
        let is_id = |id: &str| id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
        ids.split('_').all(is_id).then_some(ids)
    }
}

pub fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl").filter(|stem| !stem.starts_with('.'))
}
