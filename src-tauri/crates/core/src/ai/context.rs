//! What a model is sent of a conversation: as many whole turns from its end as fit.

use anyhow::Result;
use threadkeep_model::{Message, MessageKind, PartKind, text};
use threadkeep_providers::{ChatMessage, Speaker};

use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;

/// Tool calls are told as text, since the chat has no tools, and only briefly.
const TOOL_BYTES: usize = 2000;
const ROWS_PER_QUERY: u32 = 200;

pub struct Context {
    pub messages: Vec<ChatMessage>,
    pub omitted_turns: u32,
    pub turns: u32,
    pub tokens: usize,
}

/// The last turn is always sent, whatever its size.
pub fn fit(history: Messages, max_tokens: usize) -> Result<Context> {
    let (history, mut blocks) = (history.without_context(), BlockReader::new(history.db));
    // Both are filled from the end of the conversation.
    let (mut kept, mut turn): (Vec<ChatMessage>, Vec<ChatMessage>) = Default::default();
    let (mut turns, mut tokens, mut turn_tokens, mut below) = (0, 0, 0, i64::MAX);
    'history: loop {
        let rows = history.before(below, ROWS_PER_QUERY)?;
        let Some(earliest) = rows.last() else { break };
        below = earliest.ord;
        for row in rows.iter().filter(|row| !row.retracted) {
            let body = blocks.body(row.place)?;
            let is_cut = body
                .message
                .parts
                .iter()
                .zip(&body.sizes)
                .any(|(part, &size)| part.kind == PartKind::Text && part.text.len() < size);
            let told = tell(&if is_cut { blocks.readable(row.place)? } else { body.message });
            turn_tokens += told.as_ref().map_or(0, |told| estimate_tokens(&told.content));
            turn.extend(told);
            if turns > 0 && tokens + turn_tokens > max_tokens {
                break 'history;
            }
            if row.is_prompt {
                kept.append(&mut turn);
                (turns, tokens) = (turns + 1, tokens + std::mem::take(&mut turn_tokens));
            }
        }
    }
    let mut messages: Vec<ChatMessage> = Vec::new();
    for message in kept.into_iter().rev() {
        // Some servers insist that speakers take turns.
        match messages.last_mut().filter(|last| last.role == message.role) {
            Some(last) => last.content.extend(["\n\n", &message.content]),
            None => messages.push(message),
        }
    }
    Ok(Context { messages, omitted_turns: history.count_prompts()? - turns, turns, tokens })
}

fn tell(message: &Message) -> Option<ChatMessage> {
    let role = match message.kind {
        MessageKind::Prompt | MessageKind::Instruction | MessageKind::Compaction => Speaker::User,
        MessageKind::Reply | MessageKind::ToolOutput => Speaker::Assistant,
        _ => return None,
    };
    let pieces = message.parts.iter().filter_map(|part| match part.kind {
        PartKind::Text => Some(part.text.clone()),
        PartKind::Reasoning => None,
        PartKind::Image => Some("[An image]".to_owned()),
        PartKind::ToolCall => {
            Some(format!("[Called {}]\n{}", part.name.as_deref()?, text::head(&part.text, TOOL_BYTES)))
        }
        PartKind::ToolResult => Some(format!("[Result]\n{}", text::head(&part.text, TOOL_BYTES))),
    });
    let content = pieces.collect::<Vec<_>>().join("\n\n");
    (!content.trim().is_empty()).then_some(ChatMessage { role, content })
}

/// Errs on the high side for English and for Chinese alike: both run at three bytes or more a token.
fn estimate_tokens(text: &str) -> usize {
    text.len() / 3 + 4
}
