//! One recorded message as what a reader sees: speech, injected context and tool results.

use threadkeep_model::{MessageKind, Part, PartKind};

use super::record::{Block, Call, Record, blocks};
use super::results;
use crate::reading::ids::derived;
use crate::reading::{parts, tags};

pub const INJECTED: &[&str] = &["<session_context>", "<hook_context>", "<loaded_context>"];

pub struct Pieces {
    pub kind: MessageKind,
    pub speech: Vec<Part>,
    pub context: Vec<Part>,
    pub results: Vec<Part>,
}

/// Stands for a message's words, which are the same in the copies that patches and compression make of it.
pub fn signature(content: &[Block]) -> Option<String> {
    let texts = content.iter().filter(|block| !block.thought.is_true()).map(|block| block.text.trim());
    let texts: Vec<_> = texts.filter(|text| !text.is_empty()).collect();
    (!texts.is_empty()).then(|| derived(None, &texts))
}

/// `None` for a type of message that is not known.
pub fn pieces(record: Record, content: Vec<Block>) -> Option<Pieces> {
    let kind = match &*record.r#type {
        "user" => return Some(of_user(record, content)),
        "gemini" => return Some(of_model(record, content)),
        "error" => MessageKind::Failure,
        "info" if content.first().is_some_and(|block| block.text.trim() == "Request cancelled.") => {
            MessageKind::Interrupt
        }
        "info" | "warning" => MessageKind::Context,
        _ => return None,
    };
    let speech = content.into_iter().filter_map(|block| parts::text(block.text)).collect();
    Some(Pieces { speech, ..Pieces::new(kind) })
}

impl Pieces {
    fn new(kind: MessageKind) -> Self {
        Self { kind, speech: Vec::new(), context: Vec::new(), results: Vec::new() }
    }
}

fn of_user(record: Record, content: Vec<Block>) -> Pieces {
    let mut pieces = Pieces::new(MessageKind::Prompt);
    pieces.speech.extend(blocks(record.display_content).into_iter().filter_map(|block| parts::text(block.text)));
    let typed = pieces.speech.len();
    let is_tool_output = content.iter().any(|block| block.function_response.is_some());
    for block in content {
        pieces.results.extend(block.function_response.into_iter().flat_map(results::of_response));
        let images = if is_tool_output { &mut pieces.results } else { &mut pieces.speech };
        images.extend(block.inline_data.and_then(results::image));
        let Some(mut part) = parts::text(block.text) else { continue };
        if part.text.trim_start().starts_with("<state_snapshot>") {
            pieces.kind = MessageKind::Compaction;
            part.text = tags::inner(&part.text, "state_snapshot").unwrap_or(&part.text).trim().to_owned();
            pieces.speech.push(part);
        } else if typed == 0 && !is_tool_output && !tags::starts_with_any(&part.text, INJECTED) {
            pieces.speech.push(part);
        } else if !pieces.speech[..typed].contains(&part) {
            pieces.context.push(part);
        }
    }
    if pieces.speech.first().is_some_and(is_command) {
        pieces.kind = MessageKind::Command;
    }
    pieces
}

/// A path at the start of a prompt is no slash command.
fn is_command(part: &Part) -> bool {
    let word = part.text.split_whitespace().next().filter(|_| part.kind == PartKind::Text).unwrap_or_default();
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:?".contains(c));
    word.strip_prefix('/').is_some_and(is_name)
}

fn of_model(record: Record, content: Vec<Block>) -> Pieces {
    let mut pieces = Pieces::new(MessageKind::Reply);
    for thought in record.thoughts.into_list() {
        let heading = thought.subject.non_empty().map(|subject| format!("**{subject}** ")).unwrap_or_default();
        pieces.speech.extend(parts::reasoning(heading + &thought.description));
    }
    // The content may repeat the thoughts and calls.
    let (has_thoughts, mut calls) = (!pieces.speech.is_empty(), record.tool_calls.into_list());
    let has_calls = !calls.is_empty();
    for block in content {
        if !block.thought.is_true() {
            pieces.speech.extend(parts::text(block.text));
        } else if !has_thoughts {
            pieces.speech.extend(parts::reasoning(block.text));
        }
        pieces.speech.extend(block.inline_data.and_then(results::image));
        calls.extend(block.function_call.filter(|_| !has_calls));
    }
    for (index, call) in calls.into_iter().enumerate() {
        let Call { id, name, args, .. } = &call;
        let id = id.non_empty().unwrap_or_else(|| format!("{}:{index}", &*record.id));
        pieces.speech.push(parts::tool_call_from_raw(&id, name, *args));
        pieces.results.extend(results::of_call(&id, call));
    }
    pieces
}
