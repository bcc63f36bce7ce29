//! How rollouts refer to one another: forks and rewinds to their base, subagents to their parent.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Problem};

use super::record::Record;
use super::rollout::{self, Rollout};
use crate::Scope;
use crate::reading::files::folder_of;
use crate::reading::json::{Maybe, Text};
use crate::reading::log::Log;
use crate::reading::time::Time;
use crate::reading::walk::Walk;

/// What a rollout's first record says.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Header {
    /// False while the file has no readable record.
    pub is_known: bool,
    pub id: Option<String>,
    pub created_at: Option<i64>,
    pub first_ordinal: u64,
    /// The lines are payloads without an envelope.
    pub is_bare: bool,
    pub base: Option<Base>,
    pub forked_from: Option<String>,
    pub is_subagent: bool,
    pub parent: Option<String>,
    /// Earlier lines of a subagent are a copy of its parent's.
    pub own_from_ordinal: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Base {
    pub thread_id: String,
    end_ordinal_exclusive: u64,
    end_byte_offset: u64,
}

impl Base {
    /// Ordinals come first, since they survive a change of line endings and offsets do not.
    pub fn excludes(&self, ordinal: Option<u64>, offset: u64) -> bool {
        ordinal.map_or(offset >= self.end_byte_offset, |ordinal| ordinal >= self.end_ordinal_exclusive)
    }
}

/// Empty when the file or its first record cannot be read; reading the file reports why.
pub fn header(scope: &Scope, path: &Path) -> Header {
    Log::open(scope, path).map(|mut log| header_of(&mut log)).unwrap_or_default()
}

pub fn header_of(log: &mut Log) -> Header {
    log.find(|line| Ok(Some(parse_header(line)?))).ok().flatten().unwrap_or_default()
}

fn parse_header(line: &str) -> serde_json::Result<Header> {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Meta<'a> {
        r#type: Text<'a>,
        ordinal: Maybe<u64>,
        payload: Maybe<Box<Meta<'a>>>,
        id: Text<'a>,
        timestamp: Time,
        history_base: Maybe<Base>,
        forked_from_id: Text<'a>,
        parent_thread_id: Text<'a>,
        subagent_history_start_ordinal: Maybe<u64>,
        source: serde_json::Value,
    }
    let mut first: Meta = serde_json::from_str(line)?;
    let (is_bare, first_ordinal) = (first.payload.0.is_none(), first.ordinal.0.unwrap_or(0));
    let meta = match (first.payload.0.take(), &*first.r#type) {
        (Some(meta), "session_meta") => *meta,
        (None, "") => first,
        _ => Meta::default(),
    };
    let subagent = &meta.source["subagent"];
    let spawner = || subagent["thread_spawn"]["parent_thread_id"].as_str().map(str::to_owned);
    let parent = meta.parent_thread_id.non_empty().or_else(spawner);
    Ok(Header {
        is_known: true,
        id: meta.id.non_empty(),
        created_at: meta.timestamp.0,
        first_ordinal,
        is_bare,
        base: meta.history_base.0,
        forked_from: meta.forked_from_id.non_empty(),
        is_subagent: parent.is_some() || !subagent.is_null(),
        parent,
        own_from_ordinal: meta.subagent_history_start_ordinal.0.unwrap_or(0),
    })
}

/// A file whose start is part of a later file's history.
pub struct Ancestor {
    pub path: PathBuf,
    pub header: Header,
    pub base: Base,
}

/// The files that `path` continues, oldest first, and the problem if the chain breaks off.
pub fn ancestors(scope: &Scope, path: &Path, own: &Header) -> (Vec<Ancestor>, Option<Problem>) {
    let mut chain: Vec<Ancestor> = Vec::new();
    let (mut child, mut next) = (Rollout::new(path.to_owned()), own.base.clone());
    while let Some(mut base) = next {
        if let Some(later) = chain.first() {
            base.end_ordinal_exclusive = base.end_ordinal_exclusive.min(later.base.end_ordinal_exclusive);
        }
        let is_new = |file: &Rollout| file.path != path && chain.iter().all(|known| known.path != file.path);
        // A thread has one file per rewind. The base is the newest that existed then and begins early enough.
        let mut candidates: Vec<_> = files_of(scope, &base.thread_id, None).into_iter().filter(is_new).collect();
        candidates.sort_by_key(|file| file.stem <= child.stem);
        let mut headed = candidates.into_iter().rev().map(|file| (header(scope, &file.path), file));
        let Some((header, file)) = headed.find(|(header, _)| header.first_ordinal < base.end_ordinal_exclusive.max(1))
        else {
            return (chain, Some(Problem::at_line(child.path, 1, Cause::MissingPiece)));
        };
        next = header.base.clone();
        chain.insert(0, Ancestor { path: file.path.clone(), header, base });
        child = file;
    }
    (chain, None)
}

/// The parent's call that started a subagent, which only the parent's file records.
pub fn spawning_call(scope: &Scope, path: &Path, own: &Header) -> Option<String> {
    let id = own.id.as_deref()?;
    let call_in = |line: &str| {
        let payload = Record::parse(line).ok()?.payload?;
        let activity = payload.item.filter(|item| &*item.agent_thread_id == id);
        activity.map_or(payload.call_id, |item| item.id).non_empty()
    };
    files_of(scope, own.parent.as_deref()?, Some(folder_of(path))).iter().find_map(|parent| {
        let mut log = Log::open(scope, &parent.path).ok()?;
        let finder = memchr::memmem::Finder::new(id);
        log.find(|line| Ok(finder.find(line.as_bytes()).and_then(|_| call_in(line)))).ok()?
    })
}

/// The files with this thread or rollout id, oldest first. If some are in the folder `near`, only those.
fn files_of(scope: &Scope, id: &str, near: Option<&Path>) -> Vec<Rollout> {
    let is_wanted = |name: &str| name.contains(id) && rollout::stem(name).is_some();
    let mut files = near.map(|folder| Walk::new(scope).list(folder, is_wanted).files).unwrap_or_default();
    if files.is_empty() {
        let mut walk = Walk::new(scope);
        files.extend(rollout::folders(&scope.root).iter().flat_map(|folder| walk.files_below(folder, is_wanted)));
    }
    let mut rollouts: Vec<Rollout> = files.into_iter().map(|file| Rollout::new(file.path)).collect();
    rollouts.retain(|file| [file.thread_id(), file.rollout_id()].contains(&Some(id)));
    rollouts.sort_unstable();
    rollouts.dedup_by(|later, earlier| later.stem == earlier.stem);
    rollouts
}
