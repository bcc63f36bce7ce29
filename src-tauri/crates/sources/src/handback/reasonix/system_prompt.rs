//! Reasonix resumes a session with the system prompt that the session holds, and adds none of its own.

use std::path::Path;

use serde_json::Value;

use crate::Scope;
use crate::handback::listing::children;
use crate::reading::log::Log;
use crate::reasonix::canonical::folder::FRAMES;
use crate::reasonix::canonical::frames::Frames;

const FALLBACK: &str = "You are a coding agent. This conversation began in another program, so its earlier tool calls \
    may name tools that you do not have. Go on with the ones that you are offered.";

/// The one in the project's latest session. Another project's may hold that project's notes.
pub fn for_store(scope: &Scope, store: &Path) -> String {
    let mut logs: Vec<_> = children(store).into_iter().map(|session| session.join(FRAMES)).collect();
    logs.sort_by_cached_key(|log| log.metadata().and_then(|metadata| metadata.modified()).ok());
    let mut prompts = logs.iter().rev().filter_map(|log| recorded(scope, log));
    prompts.find(|prompt| prompt != FALLBACK).unwrap_or_else(|| FALLBACK.to_owned())
}

fn recorded(scope: &Scope, path: &Path) -> Option<String> {
    let log = Log::open(scope, path).ok()?;
    let first = Frames::new(&log.file, 0, log.stamp.size).ok()?.commit().ok()?;
    let payload: Value = serde_json::from_slice(&first.events.first()?.inline_payload()?).ok()?;
    let message = &payload["message"];
    message["content"].as_str().filter(|_| message["role"] == "system").map(str::to_owned)
}
