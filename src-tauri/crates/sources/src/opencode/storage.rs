//! The older store: `session/<project>/<id>.json`, `message/<session>/<id>.json` and `part/<message>/<id>.json`.

use std::fs;
use std::path::{Path, PathBuf};

use threadkeep_model::{Cause, Problem};

use super::record::{BULK, Info, Session};
use super::store::{Entry, Store, Take};
use crate::reading::bulk;
use crate::reading::files::file_name;
use crate::reading::ids::hash;
use crate::reading::stamp::Stamp;
use crate::reading::walk::Walk;
use crate::{Found, Scope};

pub const STORAGE: &str = "storage";

pub struct Storage<'a> {
    pub scope: &'a Scope,
    /// The session's own file.
    pub path: &'a Path,
}

pub fn sessions(walk: &mut Walk) -> Vec<Found> {
    let scope = walk.scope;
    let files = walk.files_below(&scope.root.join(STORAGE).join("session"), is_record);
    let session = |path: PathBuf| {
        let (key, revision) = (id_of(&path).to_owned(), Storage { scope, path: &path }.revision());
        Found { key, revision, files: vec![path.clone()], path, ..Found::default() }
    };
    files.into_iter().map(|file| session(file.path)).collect()
}

impl Storage<'_> {
    /// Only the last message is still being written.
    fn revision(&self) -> u64 {
        let (messages, _) = self.list("message", id_of(self.path));
        let last = messages.last().map(|last| stamp(std::slice::from_ref(last)) + &self.entry(last).stamp);
        hash(&format!("{} {}", messages.len(), last.unwrap_or_default()))
    }

    fn entry(&self, message: &Path) -> Entry {
        Entry { id: id_of(message).to_owned(), stamp: stamp(&self.list("part", id_of(message)).0) }
    }

    /// Ids ascend with time, so the files are in order.
    fn list(&self, kind: &str, owner: &str) -> (Vec<PathBuf>, Vec<Problem>) {
        let mut walk = Walk::new(self.scope);
        let files = walk.list(&self.folder(kind, owner), is_record).files;
        (files.into_iter().map(|file| file.path).collect(), walk.problems)
    }

    fn folder(&self, kind: &str, owner: &str) -> PathBuf {
        self.scope.root.join(STORAGE).join(kind).join(Path::new(owner).file_name().unwrap_or_default())
    }

    fn record(&self, path: &Path, take: Take) -> Result<(), Problem> {
        let taken = bulk::with_text(self.scope.read_whole(path)?, BULK, take);
        taken.map_err(|_| Problem::at_line(path, 1, Cause::BrokenRecord))
    }
}

impl Store for Storage<'_> {
    fn session(&self) -> Result<Option<Session>, Problem> {
        self.scope.read_json(self.path)
    }

    fn outline(&self, _with_stamps: bool) -> Result<Vec<Entry>, Problem> {
        match self.list("message", id_of(self.path)) {
            (messages, mut problems) if messages.is_empty() => problems.pop().map_or(Ok(Vec::new()), Err),
            (messages, _) => Ok(messages.iter().map(|message| self.entry(message)).collect()),
        }
    }

    fn messages_until(&self, session: &str, time: i64, limit: usize) -> Result<Vec<String>, Problem> {
        let (messages, _) = self.list("message", session);
        let created = |path: &Path| self.scope.read_json::<Info>(path).ok()??.time.0?.created.0;
        let end = messages.partition_point(|path| created(path) <= Some(time));
        Ok(messages[..end].iter().rev().take(limit).map(|path| id_of(path).to_owned()).collect())
    }

    fn message(&self, id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        let path = self.folder("message", id_of(self.path)).join(format!("{id}.json"));
        Ok(self.record(&path, take).err().into_iter().collect())
    }

    fn parts(&self, message_id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        let (parts, mut problems) = self.list("part", message_id);
        problems.extend(parts.iter().filter_map(|path| self.record(path, take).err()));
        Ok(problems)
    }
}

fn is_record(name: &str) -> bool {
    name.ends_with(".json") && !name.starts_with('.')
}

fn id_of(path: &Path) -> &str {
    file_name(path).trim_end_matches(".json")
}

fn stamp(files: &[PathBuf]) -> String {
    let stamps: Vec<_> = files.iter().map(|path| fs::metadata(path).ok().as_ref().map(Stamp::from)).collect();
    serde_json::to_string(&stamps).unwrap_or_default()
}
