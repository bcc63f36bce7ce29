//! The shapes in a session's file. Lines have no common type; their keys tell them apart.

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::Usage;

use crate::reading::bulk::Places;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::time::Time;

pub const BULK: Places = &[
    "content",
    "content.#.text",
    "content.#.inlineData.data",
    "content.#.functionResponse.response.output",
    "toolCalls.#.result.#.functionResponse.response.output",
    "toolCalls.#.result.#.inlineData.data",
];

/// A header, a message, a change, or the body of a change.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub start_time: Time,
    pub kind: Text<'a>,
    pub summary: Option<Text<'a>>,
    pub messages: Content<'a, &'a RawValue>,

    pub id: Text<'a>,
    pub timestamp: Time,
    pub r#type: Text<'a>,
    pub content: Blocks<'a>,
    pub display_content: Blocks<'a>,
    pub model: Text<'a>,
    pub tokens: Maybe<Tokens>,
    pub thoughts: Content<'a, Thought<'a>>,
    pub tool_calls: Content<'a, Call<'a>>,

    #[serde(rename = "$set")]
    pub set: Option<Box<Self>>,
    #[serde(rename = "$patch")]
    pub patch: Option<Box<Self>>,
    #[serde(rename = "$rewindTo")]
    pub rewind_to: Text<'a>,
    pub updates: Content<'a, Self>,
}

/// Text, or a list of blocks and bare strings.
pub type Blocks<'a> = Content<'a, Content<'a, Block<'a>>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub text: Text<'a>,
    pub thought: Maybe<bool>,
    pub inline_data: Option<InlineData<'a>>,
    pub function_call: Option<Call<'a>>,
    pub function_response: Option<Response<'a>>,
}

pub fn blocks(content: Blocks) -> Vec<Block> {
    let bare = |text| vec![Block { text: Text(text), ..Block::default() }];
    let listed = |item| if let Content::Text(text) = item { bare(text) } else { item.into_list() };
    if let Content::Text(text) = content {
        bare(text)
    } else {
        content.into_list().into_iter().flat_map(listed).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct InlineData<'a> {
    pub mime_type: Text<'a>,
    pub data: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Thought<'a> {
    pub subject: Text<'a>,
    pub description: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Call<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub args: Option<&'a RawValue>,
    pub status: Text<'a>,
    pub result: Blocks<'a>,
    /// The subagent that this call started.
    pub agent_id: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Response<'a> {
    pub id: Text<'a>,
    pub response: Option<&'a RawValue>,
    pub parts: Blocks<'a>,
}

#[derive(Default, Clone, Copy, Deserialize)]
#[serde(default)]
pub struct Tokens {
    input: u64,
    cached: u64,
    output: u64,
    thoughts: u64,
}

impl From<Tokens> for Usage {
    fn from(Tokens { input, cached, output, thoughts }: Tokens) -> Self {
        Self { input: input.saturating_sub(cached), cached, output: output.saturating_add(thoughts) }
    }
}
