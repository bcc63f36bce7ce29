//! Tells what a person typed from the other things that Claude Code records under the role `user`.

use threadkeep_model::{MessageKind, Part, PartKind};

use crate::reading::{parts, tags};

const COMMANDS: &[&str] = &["<command-name>", "<command-message>", "<local-command-", "<bash-input>", "<bash-std"];
const INJECTED: &[&str] = &[
    "<system-reminder>",
    "<task-notification>",
    "<local-command-caveat>",
    "<user-prompt-submit-hook>",
    "<ide_opened_file>",
    "<ide_selection>",
    "Stop hook feedback:",
];

/// Splits a record into runs of one kind each. Parts that say nothing about themselves are of kind `plain`.
pub fn split(all: Vec<Part>, plain: MessageKind, is_typed: bool) -> Vec<(MessageKind, Vec<Part>)> {
    let mut groups: Vec<(MessageKind, Vec<Part>)> = Vec::new();
    for mut part in all {
        let kind = if part.kind == PartKind::Text { kind_of(&part.text, is_typed).unwrap_or(plain) } else { plain };
        if kind == MessageKind::Command {
            part.text = readable_command(&part.text);
        }
        match groups.iter_mut().find(|(known, _)| *known == kind) {
            _ if part.kind == PartKind::Text && part.text.is_empty() => {}
            Some((_, group)) => group.push(part),
            None => groups.push((kind, vec![part])),
        }
    }
    groups
}

fn kind_of(text: &str, is_typed: bool) -> Option<MessageKind> {
    if tags::starts_with_any(text, INJECTED) {
        let has_own_words = is_typed && !tags::strip_leading(text, &["system-reminder"]).is_empty();
        (!has_own_words).then_some(MessageKind::Context)
    } else if tags::starts_with_any(text, COMMANDS) {
        Some(MessageKind::Command)
    } else {
        text.starts_with("[Request interrupted by user").then_some(MessageKind::Interrupt)
    }
}

/// A command as it was typed, or its output without the wrapping.
pub fn readable_command(text: &str) -> String {
    if let Some(name) = tags::inner(text, "command-name").filter(|_| tags::starts_with_any(text, &["<command-"])) {
        return format!("{name} {}", tags::inner(text, "command-args").unwrap_or_default()).trim().to_owned();
    }
    let (mut readable, mut rest) = (String::new(), text);
    while let Some(block) = tags::leading(rest) {
        let sign = if block.name == "bash-input" { "!" } else { "" };
        parts::push_line(&mut readable, format!("{sign}{}", block.inner));
        rest = block.after;
    }
    parts::push_line(&mut readable, rest.trim());
    readable
}
