//! The tools that read one conversation.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use threadkeep_model::PartKind;
use threadkeep_model::api::*;

use super::excerpt::{self, line};
use super::history::{History, describe, time};
use super::tools::{Answer, Request};

const PAGE_BYTES: usize = 24_000;
const MESSAGE_BYTES: usize = 6_000;
/// Of reasoning, a tool call or its output.
const GLANCE_BYTES: usize = 300;
const PARTS_SHOWN: usize = 40;
const PIECE_BYTES: usize = 16_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadConversation {
    /// An id from search_conversations or list_conversations.
    conversation: String,
    /// A message id: read it and its neighbours.
    around: Option<String>,
    /// A message id: read what follows it.
    after: Option<String>,
    /// A message id: read what precedes it.
    before: Option<String>,
    /// Read the last messages, which usually say how it ended.
    latest: Option<bool>,
    /// Messages: 20 by default, up to 50. Fewer come if they are long.
    limit: Option<u32>,
}

impl Request for ReadConversation {
    const NAME: &str = "read_conversation";
    const DESCRIPTION: &str = "Read some messages of a past conversation, in order: its first ones, or as one of \
        `around`, `after`, `before` and `latest` says. To go on, pass the answer's `more_after` as `after`, or its \
        `more_before` as `before`. Reasoning, tool text and very long messages are cut short: a part that has a \
        `next_offset` goes on in read_message_part. A `subagent` is a conversation of its own.";

    fn answer(self, history: &History) -> Answer {
        let (direction, anchor) = match (self.around, self.after, self.before, self.latest == Some(true)) {
            (None, after, None, false) => (Direction::Newer, after),
            (None, None, before @ Some(_), false) | (None, None, before @ None, true) => (Direction::Older, before),
            (around, None, None, false) => (Direction::Around, around),
            _ => return Err("Give only one of around, after, before and latest.".into()),
        };
        let session = history.session(&self.conversation)?;
        let skips_anchor = anchor.is_some() && direction != Direction::Around;
        let mut window = history.client.history_window(HistoryWindowParams {
            target: session.target.clone(),
            message_id: anchor.clone(),
            direction: Some(direction),
            limit: Some(self.limit.unwrap_or(20).clamp(1, 50) + u32::from(skips_anchor)),
            ..Default::default()
        })?;
        let is_anchor = |message: &MessageView| Some(&message.id) == anchor.as_ref();
        window.messages.retain(|message| !(skips_anchor && is_anchor(message)));
        let messages = &window.messages;
        let centre = match direction {
            Direction::Newer => 0,
            Direction::Older => messages.len(),
            Direction::Around => messages.iter().position(is_anchor).unwrap_or(0),
        };
        let shown = nearest_that_fit(messages, centre, |message| show_message(history, &session.target, message))?;
        let (first, last) = (shown.first().map(|(index, _)| *index), shown.last().map(|(index, _)| *index));
        let has_older = |&first: &usize| first > 0 || window.older.is_some() || (skips_anchor && centre == 0);
        let has_newer =
            |&last: &usize| last + 1 < messages.len() || window.newer.is_some() || (skips_anchor && centre > 0);

        let mut answer = describe(&session);
        answer["more_before"] = json!(first.filter(has_older).map(|first| &messages[first].id));
        answer["more_after"] = json!(last.filter(has_newer).map(|last| &messages[last].id));
        answer["messages"] = shown.into_iter().map(|(_, message)| message).collect();
        Ok(answer)
    }
}

/// The run of messages around `centre` that fills a page, each with its index. Never empty if there is a message.
fn nearest_that_fit(
    messages: &[MessageView],
    centre: usize,
    show: impl Fn(&MessageView) -> Answer,
) -> Answer<Vec<(usize, Value)>> {
    let mut order: Vec<_> = (0..messages.len()).collect();
    order.sort_by_key(|index| index.abs_diff(centre));
    let (mut shown, mut bytes) = (Vec::new(), 0);
    for index in order {
        let message = show(&messages[index])?;
        bytes += message.to_string().len();
        if bytes > PAGE_BYTES && !shown.is_empty() {
            break;
        }
        shown.push((index, message));
    }
    shown.sort_by_key(|(index, _)| *index);
    Ok(shown)
}

fn show_message(history: &History, target: &Target, message: &MessageView) -> Answer {
    let (mut parts, mut room) = (Vec::new(), MESSAGE_BYTES);
    for (index, part) in (0..).zip(&message.parts).take(PARTS_SHOWN) {
        let limit = if part.kind == PartKind::Text { room } else { room.min(GLANCE_BYTES) };
        let excerpt = match part.content {
            _ if part.kind == PartKind::Image => None,
            Some(_) => Some(excerpt::read(history, target, &message.id, index, 0..limit)?),
            None => Some(excerpt::cut(&part.text, 0..limit)),
        };
        room = room.saturating_sub(limit.min(part.text.len()));
        let next_offset = excerpt.as_ref().and_then(|excerpt| excerpt.next_offset);
        parts.push(json!({
            "kind": part.kind, "name": part.name.as_deref().map(line), "error": part.is_error,
            "text": excerpt.map(|excerpt| excerpt.text),
            "part": next_offset.and(Some(index)), "next_offset": next_offset, "bytes": next_offset.and(Some(part.bytes)),
            "subagent": part.subagent.as_ref().map(|subagent| &subagent.target_key),
        }));
    }
    Ok(json!({
        "message": message.id, "role": message.role, "kind": message.kind, "time": message.at.and_then(time),
        "rewound": message.retracted, "parts": parts,
        "total_parts": Some(message.parts.len()).filter(|&total| total > PARTS_SHOWN),
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadPart {
    conversation: String,
    /// A message id.
    message: String,
    /// The part's place in its message, from 0, which is the default.
    part: Option<u32>,
    /// In bytes: a `next_offset`, or a search hit's `offset`. 0 by default.
    offset: Option<u32>,
}

impl Request for ReadPart {
    const NAME: &str = "read_message_part";
    const DESCRIPTION: &str = "Read text that read_conversation or a search hit cut short, such as a command's whole \
        output, 16,000 bytes at a time. Go on from `next_offset` while the answer has one.";

    fn answer(self, history: &History) -> Answer {
        let (target, part) = (history.session(&self.conversation)?.target, self.part.unwrap_or(0));
        let window = HistoryWindowParams {
            target: target.clone(),
            message_id: Some(self.message.clone()),
            direction: Some(Direction::Newer),
            limit: Some(1),
            ..Default::default()
        };
        // Injected context is in no window, and an image's base64 is no text.
        let message = history.client.history_window(window)?.messages.pop().filter(|shown| shown.id == self.message);
        if message
            .and_then(|shown| Some(shown.parts.get(part as usize)?.kind))
            .is_none_or(|kind| kind == PartKind::Image)
        {
            return Err("The message has no such part with text.".into());
        }
        let start = self.offset.unwrap_or(0) as usize;
        let piece = excerpt::read(history, &target, &self.message, part, start..start + PIECE_BYTES)?;
        Ok(json!({ "text": piece.text, "next_offset": piece.next_offset, "bytes": piece.bytes }))
    }
}
