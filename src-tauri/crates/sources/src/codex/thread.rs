//! Turns a thread's records into messages, turns and facts.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Message, MessageKind, Part, TurnStatus};

use super::lineage::Header;
use super::record::{Payload, Record, pieces};
use super::speech::Speech;
use super::tools::Tools;
use super::usage::Meter;
use crate::ReadError;
use crate::reading::ids::{ContentIds, derived, hash};
use crate::reading::lines::Fault;
use crate::reading::parts;
use crate::reading::time::Span;
use crate::reading::transcript::Transcript;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct ThreadState {
    pub span: Span,
    pub project: Option<String>,
    pub model: Option<String>,
    /// Only a fork's first file says this; a rewind's does not.
    pub forked_from: Option<String>,
    pub speech: Speech,
    pub tools: Tools,
    /// The thread that the last records belonged to, which for a fork is first its parent.
    thread_id: Option<String>,
    has_turn_context: bool,
    ids: ContentIds,
    meter: Meter,
    last_line: u64,
    pub highest_ordinal: Option<u64>,
    /// That of earlier reads, whose lines are no longer known.
    #[serde(skip)]
    earlier_ordinal: Option<u64>,
    /// Hashes of this read's numbered lines.
    #[serde(skip)]
    numbered_lines: HashSet<u64>,
}

impl ThreadState {
    /// Equal lines are a repeat if they have a number, or a time and nothing between them.
    fn is_repeat(&mut self, record: &Record, line: &str) -> Result<bool, ReadError> {
        if record.ordinal.0.is_some() && record.ordinal.0 <= self.earlier_ordinal {
            return Err(ReadError::NeedsFullRead);
        }
        self.highest_ordinal = self.highest_ordinal.max(record.ordinal.0);
        let line = hash(line);
        let follows_itself = std::mem::replace(&mut self.last_line, line) == line && record.timestamp.0.is_some();
        Ok(follows_itself || record.ordinal.0.is_some() && !self.numbered_lines.insert(line))
    }
}

pub struct Thread<'a> {
    pub state: ThreadState,
    pub transcript: Transcript<'a>,
}

impl<'a> Thread<'a> {
    pub fn new(mut state: ThreadState, transcript: Transcript<'a>) -> Self {
        state.ids.resume();
        state.earlier_ordinal = state.highest_ordinal;
        Self { state, transcript }
    }

    pub fn take(&mut self, header: &Header, record: Record, line: &str) -> Result<(), Fault> {
        let at = record.timestamp.0;
        if header.id.is_some() && self.state.thread_id != header.id {
            let state = &mut self.state;
            (state.thread_id, state.forked_from) = (header.id.clone(), header.forked_from.clone());
            (state.span, state.has_turn_context) = (Span::default(), false);
            state.span.include(header.created_at);
        }
        let is_inherited = |ordinal| ordinal > header.first_ordinal && ordinal < header.own_from_ordinal;
        if record.ordinal.0.is_some_and(is_inherited) || self.state.is_repeat(&record, line)? {
            return Ok(());
        }
        self.state.span.include(at);
        let Some(payload) = record.payload else {
            return match &*record.r#type {
                "response_item" | "event_msg" => Err(Fault::Problem(Cause::BrokenRecord)),
                _ if header.is_bare => Ok(self.response_item(header, at, serde_json::from_str(line)?)?),
                _ => Ok(()),
            };
        };
        let state = &mut self.state;
        match &*record.r#type {
            "response_item" => self.response_item(header, at, *payload)?,
            "event_msg" => self.event(header, at, *payload)?,
            "compacted" => self.compaction(at, payload.message)?,
            "session_meta" if !state.has_turn_context && payload.id.non_empty() == header.id => {
                state.project = payload.cwd.non_empty().or(state.project.take());
            }
            "turn_context" => {
                state.has_turn_context = true;
                state.project = payload.cwd.non_empty().or(state.project.take());
                state.model = payload.model.non_empty().or(state.model.take());
            }
            "token_usage_record" => {
                if let Some(tokens) = payload.usage.0.filter(|_| !payload.response_id.is_empty()) {
                    state.meter.has_records = true;
                    let model = payload.model.non_empty().or(state.model.clone());
                    self.transcript.usage(&payload.response_id, model.as_deref(), tokens.into());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// What the model got.
    fn response_item(&mut self, header: &Header, at: Option<i64>, item: Payload) -> Result<(), ReadError> {
        match (&*item.r#type, &*item.role) {
            ("message", "user") => self.user_item(header, at, item),
            ("message", "assistant") | ("reasoning", _) => self.model_text(at, item, false),
            ("message" | "agent_message", _) => {
                let is_task = header.is_subagent && &*item.r#type == "agent_message";
                let kind = if is_task { MessageKind::Instruction } else { MessageKind::Context };
                let texts = pieces(item.content).into_iter().filter_map(|piece| parts::text(piece.text));
                self.say(at, &item.id, kind, texts.collect()).map(drop)
            }
            (kind, _) if kind.ends_with("_call") => self.call(at, item),
            (kind, _) if kind.ends_with("_output") => self.output(at, item),
            _ => Ok(()),
        }
    }

    /// What the screen showed.
    fn event(&mut self, header: &Header, at: Option<i64>, event: Payload) -> Result<(), ReadError> {
        match &*event.r#type {
            "item_completed" => return event.item.map_or(Ok(()), |item| self.event(header, at, *item)),
            "user_message" | "UserMessage" => return self.user_event(header, at, event),
            "agent_message" | "AgentMessage" | "agent_reasoning" | "Reasoning" => {
                return self.model_text(at, event, true);
            }
            "exec_command_end" | "CommandExecution" => return self.execution(at, event),
            "FileChange" => return self.file_change(at, event),
            "task_started" | "turn_started" => self.transcript.begin_turn(),
            "task_complete" | "turn_complete" => {
                let error = pieces(event.error).pop();
                let status = if error.is_some() { TurnStatus::Failed } else { TurnStatus::Completed };
                error.map(|error| self.stop(at, MessageKind::Failure, &error.text)).transpose()?;
                self.transcript.end_turn(status);
            }
            "error" => self.stop(at, MessageKind::Failure, &event.message)?,
            "turn_aborted" => {
                self.stop(at, MessageKind::Interrupt, "")?;
                self.transcript.end_turn(TurnStatus::Interrupted);
            }
            "thread_rolled_back" => self.transcript.retract_turns(event.num_turns.0.unwrap_or(0))?,
            "token_count" => {
                if let Some((id, usage)) = event.info.0.and_then(|count| self.state.meter.response(at, &count)) {
                    self.transcript.usage(&id, self.state.model.as_deref(), usage);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stop(&mut self, at: Option<i64>, kind: MessageKind, text: &str) -> Result<(), ReadError> {
        let message = self.compose(at, "", kind, Vec::from_iter(parts::text(text)))?;
        self.send(message)
    }

    /// Sends a message unless it is empty, and returns its id.
    pub fn say(
        &mut self,
        at: Option<i64>,
        name: &str,
        kind: MessageKind,
        parts: Vec<Part>,
    ) -> Result<Option<String>, ReadError> {
        if parts.is_empty() {
            return Ok(None);
        }
        let message = self.compose(at, name, kind, parts)?;
        let id = message.id.clone();
        self.send(message).map(|()| Some(id))
    }

    /// `name` is the record's own id, if it has one. Some providers reuse theirs, so the time is part of ours.
    pub fn compose(
        &mut self,
        at: Option<i64>,
        name: &str,
        kind: MessageKind,
        parts: Vec<Part>,
    ) -> Result<Message, ReadError> {
        let role = kind.role().name();
        let id = if name.is_empty() { self.state.ids.next(at, role, &parts)? } else { derived(at, &[role, name]) };
        let model = self.state.model.clone().filter(|_| kind == MessageKind::Reply);
        Ok(Message { id, kind, at, model, parts })
    }

    pub fn send(&mut self, message: Message) -> Result<(), ReadError> {
        self.settle_speech()?;
        self.transcript.send(message)
    }
}
