//! A message as both of Reasonix's formats store it.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use threadkeep_model::{MessageKind, Part};

use super::user_text;
use crate::reading::bulk::Places;
use crate::reading::json::{Content, Maybe, Text};
use crate::reading::parts;
use crate::reading::time::Time;

/// In a plain transcript, in both kinds of log, in a blob and in a commit.
pub const BULK: Places = &[
    "content",
    "raw_content",
    "images.#",
    "messages.#.content",
    "messages.#.raw_content",
    "messages.#.images.#",
    "msgs.#.content",
    "msgs.#.raw_content",
    "msgs.#.images.#",
    "message.content",
    "message.raw_content",
    "message.images.#",
    "events.#.payload.message.content",
    "events.#.payload.message.raw_content",
    "events.#.payload.message.images.#",
];

/// The name of the made-up tool whose "result" is a reply that was cut off.
const CUT_OFF: &str = "__reasonix_local_only__";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Stored<'a> {
    pub role: Text<'a>,
    pub id: Text<'a>,
    pub content: Text<'a>,
    #[serde(rename = "createdAt")]
    pub created_at: Time,
    origin: Text<'a>,
    raw_content: Text<'a>,
    provider_content: Option<IgnoredAny>,
    reasoning_content: Text<'a>,
    thinking_blocks: Content<'a, Thought<'a>>,
    images: Content<'a, Text<'a>>,
    tool_calls: Content<'a, Call<'a>>,
    tool_call_id: Text<'a>,
    tool_run_state: Text<'a>,
    name: Text<'a>,
    interrupted_turn: Maybe<Interruption>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Thought<'a> {
    thinking: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Call<'a> {
    id: Text<'a>,
    name: Text<'a>,
    arguments: Option<&'a RawValue>,
    /// Where 0.x files keep the name and arguments.
    function: Option<Box<Call<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Interruption {
    terminal_status: String,
    failure_diagnostic: Diagnostic,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Diagnostic {
    kind: String,
    status: Option<u16>,
}

/// How a reply was cut off.
pub struct Ending {
    pub kind: MessageKind,
    pub parts: Vec<Part>,
    /// Reasonix soon saves the message again without the reason.
    pub has_reason: bool,
}

/// A message's `id` and `role`, without taking its text.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Label<'a> {
    pub role: Text<'a>,
    pub id: Text<'a>,
}

impl Stored<'_> {
    pub fn ending(&self) -> Option<Ending> {
        let unexplained = Interruption::default();
        let Interruption { terminal_status: status, failure_diagnostic: Diagnostic { kind, status: code } } =
            (&*self.name == CUT_OFF).then(|| self.interrupted_turn.0.as_ref().unwrap_or(&unexplained))?;
        let reason = code.map_or_else(|| kind.clone(), |code| format!("{kind}: status {code}"));
        Some(Ending {
            kind: if status.ends_with("failed") { MessageKind::Failure } else { MessageKind::Interrupt },
            parts: Vec::from_iter(parts::text(reason)),
            has_reason: !status.is_empty(),
        })
    }

    pub fn into_parts(mut self, is_subagent: bool) -> (MessageKind, Vec<Part>) {
        let images = std::mem::take(&mut self.images).into_list();
        let (mut kind, mut all) = match &*self.role {
            "user" => self.user_parts(is_subagent),
            "tool" if &*self.name != CUT_OFF => (MessageKind::ToolOutput, vec![self.result()]),
            "assistant" | "tool" => (MessageKind::Reply, self.reply_parts()),
            _ => (MessageKind::Context, Vec::from_iter(parts::text(self.content))),
        };
        if all.is_empty() && kind == MessageKind::Context && !images.is_empty() {
            kind = MessageKind::Instruction;
        }
        all.extend(images.into_iter().filter_map(parts::image_from_url));
        (kind, all)
    }

    fn user_parts(self, is_subagent: bool) -> (MessageKind, Vec<Part>) {
        // A subagent's `raw_content` is its parent's prompt, not its task.
        let raw = Some(&*self.raw_content).filter(|raw| !raw.trim().is_empty() && !is_subagent);
        let typed = raw.or(self.provider_content.map(|_| &*self.content));
        let (kind, text) = user_text::classify(&self.origin, &self.content, typed);
        let kind = if is_subagent && kind == MessageKind::Prompt { MessageKind::Instruction } else { kind };
        let is_all_of = |field: &str| std::ptr::eq(&*text, field);
        let text = if is_all_of(&self.raw_content) {
            self.raw_content.0
        } else if is_all_of(&self.content) {
            self.content.0
        } else {
            text
        };
        (kind, Vec::from_iter(parts::text(text)))
    }

    fn result(self) -> Part {
        let is_error = match &*self.tool_run_state {
            "" => self.content.starts_with("error:"),
            state => state == "failed",
        };
        Part::tool_result(self.tool_call_id, self.raw_content.or(self.content), is_error)
    }

    fn reply_parts(self) -> Vec<Part> {
        let mut all = Vec::from_iter(parts::reasoning(self.reasoning_content));
        if all.is_empty() {
            all.extend(self.thinking_blocks.into_list().into_iter().filter_map(|it| parts::reasoning(it.thinking)));
        }
        all.extend(parts::text(self.raw_content.or(self.content)));
        all.extend(self.tool_calls.into_list().iter().map(|call| {
            let function = call.function.as_deref().unwrap_or(call);
            parts::tool_call_from_raw(&call.id, &function.name, function.arguments)
        }));
        all
    }
}
