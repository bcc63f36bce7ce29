//! The fields of a line that matter. The rest, such as `toolUseResult`, is passed over without being decoded.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use threadkeep_model::Usage;

use crate::reading::bulk::Places;
use crate::reading::json::{self, Content, Maybe, Text};
use crate::reading::time::Time;

pub const BULK: Places = &[
    "message.content",
    "message.content.#.text",
    "message.content.#.source.data",
    "message.content.#.input.*",
    "message.content.#.content",
    "message.content.#.content.#.text",
    "message.content.#.content.#.source.data",
];

/// The model of lines that Claude Code made itself.
pub const SYNTHETIC: &str = "<synthetic>";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Text<'a>,
    pub subtype: Text<'a>,
    pub uuid: Text<'a>,
    pub parent_uuid: Content<'a, IgnoredAny>,
    pub logical_parent_uuid: Text<'a>,
    pub timestamp: Time,
    pub cwd: Text<'a>,
    pub session_id: Text<'a>,
    pub is_sidechain: Maybe<bool>,
    pub is_meta: Maybe<bool>,
    pub is_compact_summary: Maybe<bool>,
    pub is_api_error_message: Maybe<bool>,
    pub is_aborted_mid_stream: Maybe<bool>,
    pub origin: Maybe<Origin<'a>>,
    pub message: Option<Body<'a>>,
    pub content: Text<'a>,
    pub attachment: Option<Attachment<'a>>,
    pub rendered: Blocks<'a>,
    pub custom_title: Maybe<String>,
    pub ai_title: Text<'a>,
    pub summary: Text<'a>,
    pub leaf_uuid: Text<'a>,
}

impl<'a> Record<'a> {
    /// `None` for a request dump, and for a kind of record that has a shape of its own.
    pub fn parse(line: &'a str) -> serde_json::Result<Option<Self>> {
        if line.starts_with(r#"{"type":"api-request"#) {
            return serde_json::from_str::<IgnoredAny>(line).map(|_| None);
        }
        serde_json::from_str(line).map(Some).or_else(|error| match &*json::record_type(line)? {
            "user" | "assistant" | "system" | "attachment" => Err(error),
            _ => Ok(None),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Origin<'a> {
    pub kind: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Body<'a> {
    pub id: Text<'a>,
    pub model: Text<'a>,
    pub stop_reason: Text<'a>,
    pub content: Blocks<'a>,
    pub usage: Maybe<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Text<'a>,
    pub prompt: Blocks<'a>,
    pub command_mode: Text<'a>,
    pub origin: Maybe<Origin<'a>>,
    pub is_meta: Maybe<bool>,
    pub content: Text<'a>,
    pub text: Text<'a>,
}

pub type Blocks<'a> = Content<'a, Block<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: Text<'a>,
    pub text: Text<'a>,
    pub thinking: Text<'a>,
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Text<'a>,
    pub content: Blocks<'a>,
    pub is_error: Maybe<bool>,
    pub source: Content<'a, Media<'a>>,
    pub url: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Media<'a> {
    pub r#type: Text<'a>,
    pub media_type: Text<'a>,
    pub data: Text<'a>,
    pub url: Text<'a>,
}

#[derive(Deserialize)]
pub struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        Self {
            input: tokens.input_tokens.unwrap_or(0).saturating_add(tokens.cache_creation_input_tokens.unwrap_or(0)),
            cached: tokens.cache_read_input_tokens.unwrap_or(0),
            output: tokens.output_tokens.unwrap_or(0),
        }
    }
}
