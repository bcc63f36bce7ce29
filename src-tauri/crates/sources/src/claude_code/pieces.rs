//! What a record is to the reader of a conversation.

use std::mem::take;

use threadkeep_model::{MessageKind, Part, PartKind};

use super::record::{Attachment, Body, Origin, Record, SYNTHETIC};
use super::{blocks, user_text};
use crate::reading::json::Maybe;
use crate::reading::parts;

/// A record's messages: usually one, and none for a record that only links others. No list of parts is empty.
pub type Pieces = Vec<(MessageKind, Vec<Part>)>;

pub fn pieces(record: &mut Record, body: &mut Body) -> Pieces {
    let content = blocks::into_parts(take(&mut body.content));
    let (kind, parts) = match &*record.r#type {
        "user" if record.is_compact_summary.is_true() => (MessageKind::Compaction, content),
        "user" => return user_pieces(record, content),
        "assistant" if record.is_api_error_message.is_true() => (MessageKind::Failure, content),
        "assistant" if &*body.model == SYNTHETIC => (MessageKind::Context, content),
        "assistant" => (MessageKind::Reply, content),
        "system" if &*record.subtype == "local_command" => {
            (MessageKind::Command, Vec::from_iter(parts::text(user_text::readable_command(&record.content))))
        }
        // The summary that follows a compaction's boundary stands for both.
        "system" if record.subtype.ends_with("compact_boundary") => return Pieces::new(),
        "system" => (MessageKind::Context, Vec::from_iter(parts::text(take(&mut record.content)))),
        "attachment" => return attachment_pieces(record),
        _ => return Pieces::new(),
    };
    single(kind, parts)
}

fn user_pieces(record: &Record, content: Vec<Part>) -> Pieces {
    let is_human = is_human(&record.origin);
    let plain = if content.iter().any(|part| part.kind == PartKind::ToolResult) {
        MessageKind::ToolOutput
    } else if record.is_meta.is_true() {
        return single(MessageKind::Context, content);
    } else if record.is_sidechain.is_true() {
        MessageKind::Instruction
    } else if is_human == Some(false) {
        MessageKind::Context
    } else {
        MessageKind::Prompt
    };
    user_text::split(content, plain, is_human == Some(true))
}

fn attachment_pieces(record: &mut Record) -> Pieces {
    let Attachment { r#type, prompt, command_mode, origin, is_meta, content, text } =
        record.attachment.take().unwrap_or_default();
    match &*r#type {
        "queued_command" => {
            let is_meta = Maybe(Some(is_meta.is_true() || !matches!(&*command_mode, "" | "prompt")));
            let typed = Record { origin, is_meta, is_sidechain: record.is_sidechain, ..Record::default() };
            user_pieces(&typed, blocks::into_parts(prompt))
        }
        kind if kind == "prompt_snapshot" || kind.starts_with("deferred_tools") => Pieces::new(),
        _ => {
            let rendered = Some(blocks::into_parts(take(&mut record.rendered))).filter(|parts| !parts.is_empty());
            single(MessageKind::Context, rendered.unwrap_or_else(|| Vec::from_iter(parts::text(content.or(text)))))
        }
    }
}

fn single(kind: MessageKind, parts: Vec<Part>) -> Pieces {
    if parts.is_empty() { Pieces::new() } else { vec![(kind, parts)] }
}

/// `None` when the record does not say, as in headless runs and old versions.
fn is_human(origin: &Maybe<Origin>) -> Option<bool> {
    origin.0.as_ref().map(|origin| &*origin.kind == "human")
}
