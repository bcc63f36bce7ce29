//! An outermost object of any supported file. Its keys tell what it is.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::blocks::Blocks;
use super::{chatgpt, claude_ai, plain};
use crate::reading::json::{Content, Fields, Maybe, Text};
use crate::reading::time::Time;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub id: Text<'a>,
    pub conversation_id: Text<'a>,
    pub uuid: Text<'a>,
    pub title: Text<'a>,
    pub name: Text<'a>,

    // A ChatGPT conversation.
    pub mapping: Option<Fields<Content<'a, chatgpt::Node<'a>>>>,
    pub current_node: Text<'a>,
    pub create_time: Time,
    pub update_time: Time,
    pub default_model_slug: Text<'a>,
    pub is_archived: Maybe<bool>,
    pub is_starred: Maybe<bool>,

    // A Claude.ai conversation.
    pub chat_messages: Option<Vec<Content<'a, claude_ai::Said<'a>>>>,
    pub created_at: Time,
    pub updated_at: Time,

    // A plain message.
    pub role: Text<'a>,
    pub content: Blocks<'a>,
    pub timestamp: Time,
    pub model: Text<'a>,
    pub reasoning_content: Text<'a>,
    pub tool_calls: Content<'a, plain::Call<'a>>,
    pub tool_call_id: Text<'a>,

    /// A plain conversation.
    pub messages: Content<'a, &'a RawValue>,
    /// An export that another tool wrapped in an object.
    pub conversations: Option<&'a RawValue>,
}

/// All that is read of an object with too many values to be one conversation.
#[derive(Deserialize)]
pub struct Wrapper<'a> {
    #[serde(borrow)]
    pub conversations: &'a RawValue,
}
