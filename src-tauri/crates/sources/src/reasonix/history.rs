//! The list of messages that every Reasonix format describes changes to.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use threadkeep_model::{Cause, Message};

use super::message::{Label, Stored};
use super::user_text;
use crate::reading::ids::{ContentIds, hash};
use crate::reading::lines::Fault;
use crate::reading::time::Span;
use crate::reading::transcript::Transcript;

#[derive(Default, Serialize, Deserialize)]
pub struct HistoryState {
    pub span: Span,
    pub workspace: Option<String>,
    ids: ContentIds,
}

pub struct History<'a> {
    pub state: HistoryState,
    pub transcript: Transcript<'a>,
    is_subagent: bool,
    /// A hash of each live message's record, so that a replaced list costs only what changed.
    records: HashMap<String, u64>,
    /// While the list is being replaced, the old messages that the new list has not had yet.
    outgoing: HashMap<String, u64>,
}

impl<'a> History<'a> {
    pub fn new(mut state: HistoryState, transcript: Transcript<'a>, is_subagent: bool) -> Self {
        state.ids.resume();
        Self { state, transcript, is_subagent, records: HashMap::new(), outgoing: HashMap::new() }
    }

    /// `node_id` replaces the message's own id. `at` counts if the message has no time of its own.
    pub fn append(&mut self, record: &str, node_id: Option<&str>, at: Option<i64>) -> Result<(), Fault> {
        let stored: Stored = serde_json::from_str(record)?;
        if stored.role.is_empty() {
            return Ok(());
        }
        if self.state.workspace.is_none() && &*stored.role == "user" {
            self.state.workspace = user_text::workspace(&stored.content);
        }
        let at = stored.created_at.0.or(at);
        let (own_id, ending) = (node_id.map(str::to_owned).or(stored.id.non_empty()), stored.ending());
        let (kind, parts) = stored.into_parts(self.is_subagent);
        // Logs are rewritten with new times, so no time goes into an id.
        let id = own_id.map_or_else(|| self.state.ids.next(None, kind.role().name(), &parts), Ok)?;
        let digest = hash(record);
        self.records.insert(id.clone(), digest);
        if self.outgoing.remove(&id) == Some(digest) {
            return Ok(());
        }
        self.state.span.include(at);
        let ending_id = if parts.is_empty() { id.clone() } else { ending_id(&id) };
        if !parts.is_empty() {
            self.transcript.send(Message::new(id, kind, at, parts))?;
        }
        if let Some(ending) = ending.filter(|ending| ending.has_reason || !self.transcript.holds(&ending_id)) {
            self.transcript.send(Message::new(ending_id, ending.kind, at, ending.parts))?;
        }
        Ok(())
    }

    /// A broken message does not stop the ones after it.
    pub fn append_all(&mut self, records: &[&RawValue], at: Option<i64>) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for record in records {
            match self.append(record.get(), None, at) {
                Err(Fault::Unparsed) => outcome = Err(Fault::Problem(Cause::BrokenRecord)),
                other => other?,
            }
        }
        outcome
    }

    pub fn upsert(&mut self, record: &str, at: Option<i64>) -> Result<(), Fault> {
        if !self.transcript.holds(&serde_json::from_str::<Label>(record)?.id) {
            self.transcript.require_all()?;
        }
        self.append(record, None, at)
    }

    pub fn replace(&mut self, records: &[&RawValue], at: Option<i64>) -> Result<(), Fault> {
        self.transcript.require_all()?;
        self.state.ids = ContentIds::default();
        self.outgoing = std::mem::take(&mut self.records);
        let outcome = self.append_all(records, at);
        std::mem::take(&mut self.outgoing).keys().for_each(|id| self.retract(id));
        outcome
    }

    /// Only for a message of this read.
    pub fn retract(&mut self, id: &str) {
        self.records.remove(id);
        self.transcript.retract(id);
        self.transcript.retract(&ending_id(id));
    }
}

fn ending_id(id: &str) -> String {
    format!("{id}:end")
}
