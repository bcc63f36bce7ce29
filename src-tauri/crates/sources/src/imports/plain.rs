//! A plain list of messages, each with a role and content.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::{Agent, MessageKind};

use super::draft::{self, Step};
use super::record::Record;
use super::{Imported, blocks};
use crate::Facts;
use crate::reading::ids::{ContentIds, derived};
use crate::reading::json::{Content, Text};
use crate::reading::parts;

/// A shorter id, such as a row number, is unique only within its file.
const GLOBAL_ID_LENGTH: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Call<'a> {
    id: Text<'a>,
    name: Text<'a>,
    arguments: Option<&'a RawValue>,
    function: Option<Box<Self>>,
}

#[derive(Default)]
pub struct List {
    steps: Vec<Step>,
    ids: ContentIds,
}

/// Lists have no ids, and different ones often open alike, so a key comes from the file's path and the opening.
pub struct Keys {
    path: String,
    counts: HashMap<String, usize>,
}

impl Keys {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into_owned(), counts: HashMap::new() }
    }

    fn next(&mut self, id: &str, steps: &[Step]) -> String {
        let is_prompt = |step: &Step| step.pieces.iter().any(|(kind, _)| *kind == MessageKind::Prompt);
        let opening = steps.iter().take(steps.iter().position(is_prompt).unwrap_or(0) + 1).map(|step| &*step.id);
        let place = if id.len() >= GLOBAL_ID_LENGTH { "" } else { &self.path };
        let key = derived(None, &[place, id].into_iter().chain(opening).collect::<Vec<_>>());
        let count = self.counts.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
        format!("list-{key}-{count}")
    }
}

impl List {
    /// False if the record is no message.
    pub fn push(&mut self, record: Record) -> bool {
        let is_empty = matches!(record.content, Content::Absent | Content::Other)
            && !matches!(record.tool_calls, Content::List(_));
        let role = record.role.trim().to_lowercase();
        if role.is_empty() || is_empty {
            return false;
        }
        let kind = match &*role {
            "user" | "human" => MessageKind::Prompt,
            "assistant" | "ai" | "model" | "bot" | "gpt" => MessageKind::Reply,
            "tool" | "function" => MessageKind::ToolOutput,
            "system" | "developer" => MessageKind::Context,
            _ => MessageKind::Instruction,
        };
        // The position stands in for the id until the content is known, and names calls that have none.
        let mut step =
            Step::new(&format!("call-{}", self.steps.len()), record.timestamp.0.or(record.created_at.0), true);
        step.model = record.model.non_empty();
        parts::reasoning(record.reasoning_content).into_iter().for_each(|part| step.push(kind, part));
        if record.tool_call_id.is_empty() {
            blocks::push_all(&mut step, kind, record.content);
        } else {
            blocks::push_result(&mut step, &record.tool_call_id, record.content, false);
        }
        for call in record.tool_calls.into_list() {
            let function = call.function.as_deref().unwrap_or(&call);
            step.push(kind, parts::tool_call_from_raw(&call.id, &function.name, function.arguments));
        }
        if let Some(Ok(id)) = step.pieces.first().map(|(_, parts)| self.ids.next(step.at, kind.name(), parts)) {
            self.steps.push(Step { id, ..step });
        }
        true
    }

    /// `wrapper` is the object that held the list, if one did.
    pub fn finish(self, wrapper: Record, keys: &mut Keys) -> Option<Imported> {
        let key = keys.next(&wrapper.conversation_id.or(wrapper.uuid).or(wrapper.id), &self.steps);
        let facts = Facts { title: draft::title(&wrapper.title), model: wrapper.model.non_empty(), ..Facts::default() };
        draft::assemble(Agent::Threadkeep, key, facts, self.steps)
    }
}
