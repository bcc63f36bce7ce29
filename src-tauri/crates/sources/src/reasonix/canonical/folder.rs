//! A session's folder and the small files in it.

use std::path::Path;

use serde::Deserialize;
use threadkeep_model::{Cause, Problem};

use crate::reading::files::{io_problem, optional};
use crate::reading::json::Maybe;
use crate::reading::time::Time;
use crate::reading::walk::Walk;
use crate::reasonix::places;
use crate::{Facts, Found, Scope};

pub const FRAMES: &str = "events.frames";
/// The log of the store before, with a commit on each line.
const LINES: &str = "events.jsonl";
pub const MANIFEST: &str = "manifest.json";
pub const HEADER: &str = "header.json";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u64,
    codec: String,
    storage_revision: u64,
    pub content_root: Option<String>,
    pub created_at: Time,
    pub source: Option<Origin>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub path: String,
    /// The source's codec, or `legacy`.
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Header {
    pub cwd: Maybe<String>,
    pub parent_session_id: Maybe<String>,
}

impl Manifest {
    pub fn is_supported(&self) -> bool {
        match self.schema_version {
            3 => true,
            4 => self.codec == "reasonix.session.linear/v4" && self.storage_revision <= 3,
            _ => false,
        }
    }

    /// The key of the session that this one was forked from. An import has a source too, in another codec.
    pub fn forked_from(&self) -> Option<String> {
        places::key_of_recorded(&self.source.as_ref().filter(|source| source.version == self.codec)?.path)
    }
}

pub fn manifest(scope: &Scope, folder: &Path) -> Result<Option<Manifest>, Problem> {
    let path = folder.join(MANIFEST);
    match scope.read_json::<Manifest>(&path)? {
        Some(manifest) if !manifest.is_supported() => Err(Problem::new(path, Cause::UnsupportedVersion)),
        manifest => Ok(manifest),
    }
}

pub fn header(scope: &Scope, folder: &Path) -> Result<Option<Header>, Problem> {
    scope.read_json(&folder.join(HEADER))
}

pub fn discover(walk: &mut Walk, parent: &Path, store: &str) -> Vec<Found> {
    let mut sessions = Vec::new();
    for folder in walk.list(&parent.join(store), |_| false).folders {
        let mut exists = |name| {
            let path = folder.path.join(name);
            walk.note(optional(path.metadata().map_err(|error| io_problem(&path, &error)))).is_some()
        };
        let is_session = !folder.name.starts_with('.') && exists(MANIFEST);
        let Some(log) = [FRAMES, LINES].into_iter().find(|log| is_session && exists(log)) else { continue };
        sessions.push(Found {
            key: places::canonical_key(store, &folder.name),
            aliases: vec![folder.path.join(log).to_string_lossy().into_owned()],
            files: [log, MANIFEST, HEADER].map(|name| folder.path.join(name)).into(),
            facts: Facts { topic_id: Some(format!("canonical-{}", folder.name)), ..Facts::default() },
            path: folder.path,
            ..Found::default()
        });
    }
    sessions
}
