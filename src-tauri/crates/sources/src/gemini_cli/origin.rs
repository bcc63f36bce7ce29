//! Finds the call that started a subagent, which only its parent's file records.

use std::path::Path;

use memchr::memmem::Finder;
use serde_json::value::RawValue;

use super::record::{Call, Record};
use crate::reading::files::folder_of;
use crate::reading::ids::hash;
use crate::reading::json::{Fields, Text};
use crate::reading::log::Log;
use crate::reading::walk::Walk;
use crate::{Found, Scope};

/// `task` is the hash of the subagent's instructions. A call names its subagent only once that has finished.
pub fn call_id(scope: &Scope, child: &Found, parent_id: &str, task: u64) -> Option<String> {
    let ending = format!("-{}.jsonl", parent_id.get(..8)?);
    let parents = Walk::new(scope).list(folder_of(folder_of(&child.path)), |name| name.ends_with(&ending)).files;
    parents.iter().find_map(|parent| find_in(scope, &parent.path, &child.key, task))
}

fn find_in(scope: &Scope, parent: &Path, child_id: &str, task: u64) -> Option<String> {
    let (clues, mut running) = ([child_id, "\"invoke_agent\""].map(Finder::new), None);
    let named = Log::open(scope, parent).ok()?.find(|line| {
        if clues.iter().all(|clue| clue.find(line.as_bytes()).is_none()) {
            return Ok(None);
        }
        for call in serde_json::from_str::<Record>(line)?.tool_calls.into_list() {
            if &*call.agent_id == child_id {
                return Ok(call.id.non_empty());
            }
            if call.agent_id.is_empty() && has_task(&call, task) {
                running = call.id.non_empty();
            }
        }
        Ok(None)
    });
    named.ok()?.or(running)
}

fn has_task(call: &Call, task: u64) -> bool {
    let arguments = serde_json::from_str::<Fields<Text>>(call.args.map_or("", RawValue::get));
    arguments.is_ok_and(|Fields(arguments)| arguments.iter().any(|(_, value)| hash(value.trim()) == task))
}
