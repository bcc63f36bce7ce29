//! Adding a title to a canonical session as one of its writers.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::commit::{CODEC, Commits};
use super::write::create_blobs;
use super::writer_locks;
use crate::handback::in_use::Lock;
use crate::handback::{Error, Result, files};
use crate::reading::files::{file_name, folder_of};
use crate::reading::log::Log;
use crate::reasonix::canonical::folder::{FRAMES, MANIFEST};
use crate::reasonix::canonical::frames::{Frames, Stop};
use crate::reasonix::places;
use crate::{Found, Scope};

const DAMAGED: Error = Error::Refused("Reasonix's file is damaged or in an unknown format, so it was left as it is.");
const TORN: Error = Error::Busy("Reasonix did not finish its last write. Open the conversation there once.");

pub fn deliver(scope: &Scope, found: &Found, title: &str) -> Result<()> {
    let [log_path, manifest_path] = [FRAMES, MANIFEST].map(|name| found.path.join(name));
    scope.open(&log_path)?;
    let registry_lock = scope.root.join("desktop").join("workspace-state-v1.json.lock");
    let _registry = places::is_desktop(&found.key).then(|| Lock::take_existing(&registry_lock)).transpose()?;
    let _writers = writer_locks(&found.path).iter().map(|path| Lock::take(path)).collect::<Result<Vec<_>>>()?;

    let mut manifest: Value = scope.read_json(&manifest_path)?.ok_or(Error::FILE_GONE)?;
    let has_known_revision = matches!(manifest["storageRevision"].as_u64(), Some(1..=3));
    if manifest["schemaVersion"] != 4 || manifest["codec"] != CODEC || !has_known_revision {
        return Err(DAMAGED);
    }
    let (seq, current) = read_to_end(&Log::open(scope, &log_path)?)?;
    if current["title"] == title {
        return Ok(());
    }
    let generation = manifest["writerGeneration"].as_u64().unwrap_or(0).checked_add(1).ok_or(DAMAGED)?;
    manifest["writerGeneration"] = generation.into();
    let session_id = manifest["sessionId"].as_str().unwrap_or(file_name(&found.path));
    let mut commits = Commits { session_id, generation, seq, ..Commits::default() };
    commits.push("session-title", "", &[event(title)], Timestamp::now())?;
    files::replace(scope, &manifest_path, format!("{manifest:#}\n").as_bytes())?;
    create_blobs(scope, folder_of(&found.path), &commits)?;
    files::append(scope, &log_path, &commits.frames)
}

pub fn event(title: &str) -> (&'static str, Value) {
    ("session/title", json!({ "title": title }))
}

/// The last event's number, and the payload of the last title.
fn read_to_end(log: &Log) -> Result<(u64, Value)> {
    let mut frames = Frames::new(&log.file, 0, log.stamp.size)?;
    let (mut seq, mut title) = (0, Value::Null);
    while frames.offset < log.stamp.size {
        let commit = frames.commit().map_err(|stop| if stop == Stop::Unfinished { TORN } else { DAMAGED })?;
        if commit.first_seq != seq + 1 {
            return Err(DAMAGED);
        }
        seq += commit.events.len() as u64;
        if let Some(event) = commit.events.iter().rfind(|event| event.kind == "session/title") {
            title = serde_json::from_slice(&event.inline_payload().unwrap_or_default()).unwrap_or_default();
        }
    }
    Ok((seq, title))
}
