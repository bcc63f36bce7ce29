use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use threadkeep_model::Usage;

/// The conversation that a handle works for. Only plugins are told of it.
#[derive(Debug, Clone, Copy)]
pub struct Session<'a> {
    pub id: &'a str,
    pub workspace_root: Option<&'a Path>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    System,
    User,
    Assistant,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChatMessage {
    pub role: Speaker,
    pub content: String,
}

impl ChatMessage {
    pub fn system(content: impl Into<String>) -> Self {
        Self { role: Speaker::System, content: content.into() }
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self { role: Speaker::User, content: content.into() }
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self { role: Speaker::Assistant, content: content.into() }
    }
}

/// What to ask a model. It is never offered tools.
#[derive(Debug, Clone)]
pub struct Request {
    pub messages: Vec<ChatMessage>,
    pub max_tokens: Option<u32>,
    /// Ask for as little reasoning as the model allows.
    pub least_reasoning: bool,
    /// Text and reasoning together. The reply is cut here and ends as [`Finish::Truncated`].
    pub max_bytes: usize,
    /// For the whole reply.
    pub timeout: Duration,
    /// For each piece of it.
    pub idle_timeout: Duration,
}

impl Request {
    /// Limits that suit a live chat, where a model may think in silence for minutes.
    pub fn chat(messages: Vec<ChatMessage>) -> Self {
        Self {
            messages,
            max_tokens: None,
            least_reasoning: false,
            max_bytes: 4 << 20,
            timeout: Duration::from_secs(60 * 60),
            idle_timeout: Duration::from_secs(5 * 60),
        }
    }
}

/// A piece of a reply, as it arrives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Finish {
    #[default]
    Complete,
    /// It reached the token or byte limit.
    Truncated,
    /// The provider's content filter ended it.
    Filtered,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub reasoning: String,
    pub finish: Finish,
    pub usage: Option<Usage>,
}
