//! The JSON of sessions, messages and parts, which is the same in both stores.

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::Usage;

use crate::reading::bulk::Places;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::time::Time;

pub const BULK: Places = &["text", "url", "state.output", "state.input.*", "state.attachments.#.url"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Session {
    pub title: Maybe<String>,
    pub directory: Maybe<String>,
    #[serde(rename = "parentID")]
    pub parent_id: Maybe<String>,
    pub time: Times,
    pub revert: Maybe<Revert>,
}

/// What the user has undone. The next prompt deletes it.
#[derive(Deserialize)]
pub struct Revert {
    #[serde(rename = "messageID")]
    pub message_id: String,
    /// The message itself stays, up to this part.
    #[serde(rename = "partID")]
    pub part_id: Option<String>,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Times {
    pub created: Time,
    pub updated: Time,
    pub completed: Maybe<f64>,
    pub archived: Maybe<f64>,
}

#[derive(Deserialize)]
pub struct Info {
    pub role: String,
    #[serde(default)]
    pub time: Maybe<Times>,
    #[serde(default, rename = "modelID")]
    pub model_id: Maybe<String>,
    #[serde(default)]
    pub tokens: Maybe<Tokens>,
    #[serde(default)]
    pub finish: Maybe<String>,
    #[serde(default)]
    pub error: Maybe<Failure>,
    /// On a user's message this is an unrelated object.
    #[serde(default)]
    pub summary: Maybe<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub name: String,
    pub data: Maybe<Detail>,
}

#[derive(Deserialize)]
pub struct Detail {
    pub message: String,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Tokens {
    input: u64,
    output: u64,
    reasoning: u64,
    cache: Cache,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

impl From<Tokens> for Usage {
    fn from(Tokens { input, output, reasoning, cache }: Tokens) -> Self {
        Self { input: input.saturating_add(cache.write), cached: cache.read, output: output.saturating_add(reasoning) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Piece<'a> {
    pub r#type: Text<'a>,
    pub text: Text<'a>,
    pub synthetic: Maybe<bool>,
    pub ignored: Maybe<bool>,
    /// A subtask's instructions.
    pub prompt: Text<'a>,
    pub mime: Text<'a>,
    pub filename: Text<'a>,
    pub url: Text<'a>,
    pub tool: Text<'a>,
    #[serde(rename = "callID")]
    pub call_id: Text<'a>,
    pub state: Option<ToolState<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ToolState<'a> {
    pub status: Text<'a>,
    pub input: Option<&'a RawValue>,
    pub output: Text<'a>,
    pub error: Text<'a>,
    pub metadata: Option<Metadata<'a>>,
    pub attachments: Content<'a, Piece<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Metadata<'a> {
    pub output_path: Text<'a>,
    /// The subagent that a `task` call started.
    pub session_id: Text<'a>,
}
