use serde::{Deserialize, Serialize};
use specta::Type;

use crate::named::named_enum;

named_enum! {
    pub enum Role {
        User = "user",
        Assistant = "assistant",
        Tool = "tool",
        System = "system",
    }
}

named_enum! {
    /// What a message is to the person reading the conversation.
    pub enum MessageKind {
        /// Typed by a person to the model. Starts a turn, and counts as an authored prompt.
        Prompt = "prompt",
        /// Words to the model that are no authored prompt: a mid-turn steer, or a subagent's instructions.
        Instruction = "instruction",
        /// The model's text, reasoning and tool calls.
        Reply = "reply",
        /// Tool results.
        ToolOutput = "tool_output",
        /// A slash or `!` command, or what it printed.
        Command = "command",
        /// Injected by the agent. Kept, but hidden by default and not searched.
        Context = "context",
        /// Earlier history was summarised here; the text, if any, is the summary.
        Compaction = "compaction",
        /// The reply was stopped here.
        Interrupt = "interrupt",
        /// The request failed here; the text is what the agent recorded.
        Failure = "failure",
    }
}

impl MessageKind {
    pub fn role(self) -> Role {
        match self {
            Self::Prompt | Self::Instruction => Role::User,
            Self::Reply => Role::Assistant,
            Self::ToolOutput => Role::Tool,
            Self::Command | Self::Context | Self::Compaction | Self::Interrupt | Self::Failure => Role::System,
        }
    }
}

named_enum! {
    #[derive(Default)]
    pub enum PartKind {
        #[default]
        Text = "text",
        Reasoning = "reasoning",
        ToolCall = "tool_call",
        ToolResult = "tool_result",
        /// The part's text is the image in standard base64.
        Image = "image",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Unique in its session, and the same on every read of the same record.
    pub id: String,
    pub kind: MessageKind,
    /// Unix milliseconds.
    pub at: Option<i64>,
    pub model: Option<String>,
    pub parts: Vec<Part>,
}

impl Message {
    pub fn new(id: impl Into<String>, kind: MessageKind, at: Option<i64>, parts: Vec<Part>) -> Self {
        Self { id: id.into(), kind, at, model: None, parts }
    }

    /// The text parts, joined by a blank line.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter(|part| part.kind == PartKind::Text);
        texts.map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

/// One piece of a message. Everything that can be long is in `text`, so that it alone needs paging.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    pub text: String,
    /// A call's tool, or an image's media type.
    pub name: Option<String>,
    /// Pairs a result with its call.
    pub call_id: Option<String>,
    pub is_error: bool,
    /// Where a call's arguments lie in `text`. Empty when the input is free text.
    pub arguments: Vec<Argument>,
}

/// One named argument of a tool call. Its value is `text[start..end]`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub start: usize,
    pub end: usize,
    /// The value is JSON rather than a decoded string.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_json: bool,
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn reasoning(text: impl Into<String>) -> Self {
        Self { kind: PartKind::Reasoning, ..Self::text(text) }
    }

    /// A call whose input is free text. Use [`Part::push_argument`] on an empty one for named arguments.
    pub fn tool_call(call_id: impl Into<String>, tool: impl Into<String>, input: impl Into<String>) -> Self {
        Self { kind: PartKind::ToolCall, name: Some(tool.into()), call_id: Some(call_id.into()), ..Self::text(input) }
    }

    pub fn tool_result(call_id: impl Into<String>, output: impl Into<String>, is_error: bool) -> Self {
        Self { kind: PartKind::ToolResult, call_id: Some(call_id.into()), is_error, ..Self::text(output) }
    }

    pub fn image(media_type: impl Into<String>, base64: impl Into<String>) -> Self {
        Self { kind: PartKind::Image, name: Some(media_type.into()), ..Self::text(base64) }
    }

    /// Adds a `name: value` line. Strings are kept decoded, so that they read and search as plain text.
    pub fn push_argument(&mut self, name: &str, value: &str, is_json: bool) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(name);
        self.text.push_str(": ");
        let start = self.text.len();
        self.text.push_str(value);
        self.arguments.push(Argument { name: name.to_owned(), start, end: self.text.len(), is_json });
    }
}

named_enum! {
    pub enum TurnStatus {
        /// Ended normally, with every tool call answered. Only these can be forked.
        Completed = "completed",
        Open = "open",
        Interrupted = "interrupted",
        Failed = "failed",
        /// Ended with a tool call that has no result.
        Unanswered = "unanswered",
    }
}

/// How the turn that a prompt started stands. The latest one for a prompt counts; with none the turn is open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnEnd {
    pub prompt_id: String,
    /// A fork at this turn holds nothing after this message.
    pub last_message_id: String,
    pub status: TurnStatus,
}

/// Tokens of one or more model responses. `input` excludes `cached`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Usage {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}
