//! The fields of a line that matter. One shape serves every kind of payload, so that a line is scanned once.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::usage::{TokenCount, Tokens};
use crate::reading::bulk::Places;
use crate::reading::json::{self, Content, Maybe, Text};
use crate::reading::time::Time;

pub const BULK: Places = &[
    "content.#.text",
    "content.#.image_url",
    "output",
    "output.#.text",
    "output.#.image_url",
    "payload.content.#.text",
    "payload.content.#.image_url",
    "payload.output",
    "payload.output.#.text",
    "payload.output.#.image_url",
    "payload.message",
    "payload.images.#",
    "payload.input",
    "payload.result",
    "payload.aggregated_output",
    "payload.stdout",
    "payload.item.content.#.text",
    "payload.item.content.#.image_url",
    "payload.item.aggregated_output",
    "payload.item.stdout",
];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub timestamp: Time,
    pub ordinal: Maybe<u64>,
    pub r#type: Text<'a>,
    /// Absent in the oldest files, whose lines are bare payloads.
    pub payload: Option<Box<Payload<'a>>>,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(line).or_else(|error| match &*json::record_type(line)? {
            "session_meta" | "response_item" | "event_msg" | "turn_context" | "compacted" => Err(error),
            _ => Ok(Self::default()),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub r#type: Text<'a>,
    pub id: Text<'a>,
    pub cwd: Text<'a>,
    pub model: Text<'a>,
    pub item: Option<Box<Payload<'a>>>,

    pub role: Text<'a>,
    pub phase: Text<'a>,
    pub content: Pieces<'a>,
    pub summary: Pieces<'a>,
    pub summary_text: Content<'a, Text<'a>>,
    pub message: Text<'a>,
    pub text: Text<'a>,
    pub images: Content<'a, Text<'a>>,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    pub provenance: Maybe<Provenance<'a>>,

    pub call_id: Text<'a>,
    pub name: Text<'a>,
    pub arguments: Option<&'a RawValue>,
    pub action: Option<&'a RawValue>,
    pub input: Text<'a>,
    pub output: Pieces<'a>,
    pub result: Text<'a>,

    pub command: Maybe<Vec<String>>,
    pub source: Text<'a>,
    pub status: Text<'a>,
    pub exit_code: Maybe<i64>,
    pub aggregated_output: Text<'a>,
    pub stdout: Text<'a>,
    pub stderr: Text<'a>,
    pub changes: Option<&'a RawValue>,
    pub agent_thread_id: Text<'a>,

    pub error: Pieces<'a>,
    pub num_turns: Maybe<usize>,
    pub response_id: Text<'a>,
    pub usage: Maybe<Tokens>,
    pub info: Maybe<TokenCount>,
}

pub type Pieces<'a> = Content<'a, Piece<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Piece<'a> {
    #[serde(alias = "message", alias = "content")]
    pub text: Text<'a>,
    pub image_url: Text<'a>,
}

#[derive(Deserialize)]
pub struct Provenance<'a> {
    /// One for each piece of the content.
    #[serde(borrow)]
    pub content_item_kinds: Vec<Text<'a>>,
}

/// A list of pieces, whichever way it was written.
pub fn pieces(content: Pieces<'_>) -> Vec<Piece<'_>> {
    match content {
        Content::Text(text) => vec![Piece { text: Text(text), ..Piece::default() }],
        content => content.into_list(),
    }
}
