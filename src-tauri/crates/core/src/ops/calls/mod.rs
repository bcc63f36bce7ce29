//! A tool call as a person reads it: a command, or changes to files. Calls are told apart by their arguments, on
//! which agents agree more than on the names of their tools.

mod changes;
mod patch;

use anyhow::Result;
use serde::Deserialize;
use threadkeep_model::api::{CallView, DiffLineKind, FileChangeKind, ReadCall};
use threadkeep_model::{Part, PartKind};

use self::changes::Changes;
use super::{history, resolve};
use crate::Client;
use crate::failure::invalid;
use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;

const CALL_BYTES: usize = 1 << 20;
const COMMAND_BYTES: usize = 64 << 10;
const PATHS: &[&str] = &["file_path", "filePath", "absolute_path", "notebook_path", "path"];

#[derive(Deserialize)]
struct Replacement {
    #[serde(alias = "oldString")]
    old_string: String,
    #[serde(alias = "newString")]
    new_string: String,
}

pub fn read_call(client: &Client, params: ReadCall) -> Result<CallView> {
    resolve::reading(&client.core, &params.target, |db, session| {
        let row = history::find(&Messages::now(db, session.id), &params.message_id)?;
        let (mut blocks, index) = (BlockReader::new(db), params.part as usize);
        let body = blocks.body(row.place)?;
        let call = body.message.parts.get(index).filter(|part| part.kind == PartKind::ToolCall);
        let call = call.ok_or(invalid("That part of the message is not a tool call."))?;
        if body.sizes[index] > CALL_BYTES {
            return Ok(CallView::default());
        }
        let (_, text) = blocks.slice(&body, params.part, 0, CALL_BYTES)?;
        Ok(view(&Part { text, ..call.clone() }))
    })
}

fn view(call: &Part) -> CallView {
    let (path, command) = (argument(call, PATHS), command(call));
    let mut changes = Changes::default();
    if let Some(patch) = patch_text(call, command.as_deref()) {
        patch::read(patch, &mut changes);
    } else if let Some(path) = path {
        read_edits(call, path, &mut changes);
    }
    // An editor tool's `command` is one of its own verbs.
    let command = command.filter(|command| path.is_none() && command.len() <= COMMAND_BYTES);
    CallView { command, path: path.map(str::to_owned), changes: changes.files, is_cut: changes.is_cut }
}

fn argument<'a>(call: &'a Part, names: &[&str]) -> Option<&'a str> {
    let found = call.arguments.iter().find(|argument| names.contains(&argument.name.as_str()))?;
    call.text.get(found.start..found.end)
}

fn is_named(call: &Part, word: &str) -> bool {
    call.name.as_ref().is_some_and(|name| name.to_lowercase().contains(word))
}

fn command(call: &Part) -> Option<String> {
    let runs = ["bash", "shell", "exec", "command", "terminal"].iter().any(|word| is_named(call, word));
    let command = argument(call, &["command", "cmd"]).filter(|_| runs)?;
    Some(serde_json::from_str(command).map_or_else(|_| command.to_owned(), threadkeep_sources::command_line))
}

/// Codex also applies patches through its shell.
fn patch_text<'a>(call: &'a Part, command: Option<&'a str>) -> Option<&'a str> {
    if is_named(call, "patch") {
        return argument(call, &["patchText", "patch", "input", "diff"]).or(Some(&call.text));
    }
    command.filter(|command| command.starts_with("apply_patch"))
}

fn read_edits(call: &Part, path: &str, changes: &mut Changes) {
    let replaced = argument(call, &["old_string", "oldString"]).zip(argument(call, &["new_string", "newString"]));
    let edits = argument(call, &["edits"]).and_then(|edits| serde_json::from_str::<Vec<Replacement>>(edits).ok());
    if let Some((old, new)) = replaced {
        changes.start(path, FileChangeKind::Edit);
        changes.compare(old, new);
    } else if let Some(edits) = edits {
        changes.start(path, FileChangeKind::Edit);
        edits.iter().for_each(|edit| changes.compare(&edit.old_string, &edit.new_string));
    } else if let Some(content) = argument(call, &["content"]).filter(|_| is_named(call, "write")) {
        changes.start(path, FileChangeKind::Write);
        content.lines().for_each(|line| changes.push(DiffLineKind::Added, line));
    }
}
