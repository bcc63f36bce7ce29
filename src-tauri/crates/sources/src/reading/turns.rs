//! Works out how each turn stands from the outline of a conversation.

use serde::{Deserialize, Serialize};
use threadkeep_model::{Message, MessageKind, PartKind, TurnEnd, TurnStatus};

use super::checkpoint::remember;
use super::ids::hash;
use crate::Sink;

/// A turn with this many open calls cannot complete anyway.
const MAX_OPEN_CALLS: usize = 256;

/// What a turn depends on: a message without its text, or a marker of the format.
pub enum Beat {
    Message(Outline),
    /// A turn begins that only `End` can complete.
    Begin,
    End(TurnStatus),
    /// Something other than a tool call that must be answered before the turn is complete.
    Question(Exchange),
}

pub struct Outline {
    pub id: String,
    pub kind: MessageKind,
    /// A reply with which the model may have finished.
    pub may_be_last: bool,
    exchanges: Box<[Exchange]>,
}

#[derive(Clone, Copy)]
pub enum Exchange {
    Asked(u64),
    Answered(u64),
}

impl From<&Message> for Outline {
    fn from(message: &Message) -> Self {
        let exchanges = message.parts.iter().filter_map(|part| match part.kind {
            PartKind::ToolCall => Some(Exchange::Asked(hash(part.call_id.as_deref()?))),
            PartKind::ToolResult => Some(Exchange::Answered(hash(part.call_id.as_deref()?))),
            _ => None,
        });
        let may_be_last = message.parts.iter().any(|part| matches!(part.kind, PartKind::Text | PartKind::Image));
        Self { id: message.id.clone(), kind: message.kind, may_be_last, exchanges: exchanges.collect() }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    current: Option<Turn>,
    awaits_end: bool,
}

#[derive(Serialize, Deserialize)]
struct Turn {
    /// Its status is what the last message alone suggests.
    end: TurnEnd,
    open_calls: Vec<u64>,
}

impl Turns {
    pub fn advance(&mut self, beat: Beat, sink: &mut dyn Sink) {
        match beat {
            Beat::Message(outline) => self.add(outline, sink),
            Beat::Begin => {
                let is_own_prompt = |turn: &Turn| turn.end.prompt_id == turn.end.last_message_id;
                if self.awaits_end || !self.current.as_ref().is_some_and(is_own_prompt) {
                    self.close(None, sink);
                }
                self.awaits_end = true;
            }
            Beat::End(status) => {
                self.close(Some(status), sink);
                self.awaits_end = false;
            }
            Beat::Question(exchange) => self.current.iter_mut().for_each(|turn| turn.apply(exchange)),
        }
    }

    /// Says how the last turn stands so far.
    pub fn report(&self, sink: &mut dyn Sink) {
        if let Some(turn) = &self.current {
            sink.turn_end(TurnEnd { status: self.status_so_far(turn), ..turn.end.clone() });
        }
    }

    fn status_so_far(&self, turn: &Turn) -> TurnStatus {
        match turn.end.status {
            TurnStatus::Completed if self.awaits_end || !turn.open_calls.is_empty() => TurnStatus::Open,
            status => status,
        }
    }

    fn add(&mut self, outline: Outline, sink: &mut dyn Sink) {
        let status = match outline.kind {
            MessageKind::Prompt => {
                self.close(None, sink);
                let (prompt_id, last_message_id) = (outline.id.clone(), outline.id);
                let end = TurnEnd { prompt_id, last_message_id, status: TurnStatus::Open };
                self.current = Some(Turn { end, open_calls: Vec::new() });
                return;
            }
            MessageKind::Command => {
                // What the model says to a command is no part of the turn before it.
                if self.current.as_ref().is_some_and(|turn| self.status_so_far(turn) != TurnStatus::Open) {
                    self.close(None, sink);
                }
                return;
            }
            MessageKind::Context | MessageKind::Compaction => return,
            MessageKind::Reply if outline.may_be_last => TurnStatus::Completed,
            MessageKind::Reply | MessageKind::ToolOutput | MessageKind::Instruction => TurnStatus::Open,
            MessageKind::Interrupt => TurnStatus::Interrupted,
            MessageKind::Failure => TurnStatus::Failed,
        };
        if let Some(turn) = &mut self.current {
            outline.exchanges.iter().for_each(|&exchange| turn.apply(exchange));
            (turn.end.last_message_id, turn.end.status) = (outline.id, status);
        }
    }

    fn close(&mut self, marker: Option<TurnStatus>, sink: &mut dyn Sink) {
        use TurnStatus::{Completed, Failed, Interrupted, Open, Unanswered};
        let Some(turn) = self.current.take() else { return };
        let status = match (marker, self.status_so_far(&turn)) {
            (Some(stop @ (Interrupted | Failed)), _) | (_, stop @ (Interrupted | Failed)) => stop,
            _ if !turn.open_calls.is_empty() => Unanswered,
            (None, Open) => Interrupted,
            _ => Completed,
        };
        sink.turn_end(TurnEnd { status, ..turn.end });
    }
}

impl Turn {
    fn apply(&mut self, exchange: Exchange) {
        match exchange {
            Exchange::Asked(call) => remember(&mut self.open_calls, call, MAX_OPEN_CALLS),
            Exchange::Answered(call) => self.open_calls.retain(|&open| open != call),
        }
    }
}
