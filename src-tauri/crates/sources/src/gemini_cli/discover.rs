use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::results::TOOL_OUTPUTS;
use crate::reading::files::{MAX_RECORD_BYTES, contained, io_problem, optional, plain_file_options};
use crate::reading::time::Time;
use crate::reading::twins;
use crate::reading::walk::{Entry, Walk};
use crate::{Discovery, Facts, Found, Scope, SourceParent};

pub const PROJECTS: &str = "tmp";
pub const REGISTRY: &str = "projects.json";
const HEADER_BYTES: u64 = 1024;

pub fn discover(scope: &Scope) -> Discovery {
    let mut walk = Walk::new(scope);
    let folders = walk.list(&scope.root.join(PROJECTS), |_| false).folders;
    let projects = projects(&mut walk, &folders);
    let mut sessions = Vec::new();
    for folder in &folders {
        let facts = Facts { project: projects.get(&folder.name).cloned(), ..Facts::default() };
        let chats = walk.list(&folder.path.join("chats"), |name| name.starts_with("session-") && stem(name).is_some());
        let mut files: Vec<_> = chats.files.into_iter().map(|file| (file, None)).collect();
        for parent in chats.folders {
            let link = SourceParent::Subagent { key: parent.name, call_id: None };
            let children = walk.list(&parent.path, |name| stem(name).is_some()).files;
            files.extend(children.into_iter().map(|file| (file, Some(link.clone()))));
        }
        let spilled = walk.list(&folder.path.join(TOOL_OUTPUTS), |_| false).folders;
        for (file, parent) in files {
            let found = contained(&file.path, || session(&file, Facts { parent, ..facts.clone() }));
            let found = found.and_then(|found| found.map_err(|error| io_problem(&file.path, &error)));
            let Some(mut found) = walk.note(found) else { continue };
            if let Ok(at) = spilled.binary_search_by(|entry| entry.name.cmp(&format!("session-{}", found.key))) {
                found.files.extend(walk.list(&spilled[at].path, |_| true).files.into_iter().map(|file| file.path));
            }
            sessions.push((is_hash(&folder.name), found));
        }
    }
    walk.finish(without_copies(sessions))
}

pub fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(".jsonl").or_else(|| name.strip_suffix(".json")).filter(|stem| !stem.starts_with('.'))
}

fn is_hash(name: &str) -> bool {
    name.len() == 64
}

/// Project paths by folder name. Old folders are named by the hash of a path that only newer ones record.
fn projects(walk: &mut Walk, folders: &[Entry]) -> HashMap<String, String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Registry {
        projects: HashMap<String, String>,
    }
    let registry: Registry = walk.note(walk.scope.read_json(&walk.scope.root.join(REGISTRY))).unwrap_or_default();
    let mut named: Vec<_> = registry.projects.into_iter().map(|(path, name)| (name, path)).collect();
    named.sort_unstable();
    for folder in folders {
        let marker = walk.note(optional(walk.scope.read_text(&folder.path.join(".project_root")))).unwrap_or_default();
        let path = marker.trim_start_matches('\u{FEFF}').trim().to_owned();
        named.extend((!path.is_empty()).then(|| (folder.name.clone(), path)));
    }
    named
        .into_iter()
        .flat_map(|(name, path)| [(hex::encode(Sha256::digest(&path)), path.clone()), (name, path)])
        .collect()
}

/// A file's name holds only the start of its id, so the header has to be read. An empty file is no session.
fn session(file: &Entry, mut facts: Facts) -> io::Result<Option<Found>> {
    let stem = stem(&file.name).unwrap_or_default();
    let (mut input, mut head) =
        (plain_file_options().read(true).open(&file.path)?, Vec::with_capacity(HEADER_BYTES as usize));
    if (&mut input).take(HEADER_BYTES).read_to_end(&mut head)? == 0 {
        return Ok(None);
    }
    let mut key = values(&head, "\"sessionId\"").find(|id| !id.is_empty());
    if key.is_none() {
        input.take(MAX_RECORD_BYTES as u64).read_to_end(&mut head)?;
        key = values(&head, "\"sessionId\"").find(|id| id.get(..8).is_some_and(|start| stem.contains(start)));
    }
    facts.updated_at = values(&head, "\"lastUpdated\"").next().and_then(|time| Time::parse(&time).0);
    let (key, path) = (key.unwrap_or_else(|| stem.to_owned()), file.path.clone());
    Ok(Some(Found { key, files: vec![path.clone()], path, facts, ..Found::default() }))
}

/// The strings that follow a quoted key in JSON that may be cut anywhere.
fn values<'a>(json: &'a [u8], key: &'a str) -> impl Iterator<Item = String> + 'a {
    memmem::find_iter(json, key).filter_map(move |at| {
        let value = json[at + key.len()..].trim_ascii_start().strip_prefix(b":")?;
        serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
    })
}

/// Newer versions copy an old folder, and turn a document into a log when it is resumed.
fn without_copies(mut sessions: Vec<(bool, Found)>) -> Vec<Found> {
    sessions.sort_by(|a, b| a.1.key.cmp(&b.1.key));
    for copies in sessions.chunk_by_mut(|a, b| a.1.key == b.1.key).filter(|copies| copies.len() > 1) {
        copies.sort_by_cached_key(|(is_in_old_folder, found)| {
            let created = fs::metadata(&found.path).and_then(|metadata| metadata.created()).ok();
            (is_document(&found.path).then_some(Reverse(found.facts.updated_at)), *is_in_old_folder, created)
        });
    }
    twins::fold(sessions.into_iter().map(|(_, found)| found), |copy, first| {
        is_document(&copy.path) && copy.facts.updated_at <= first.facts.updated_at
    })
}
