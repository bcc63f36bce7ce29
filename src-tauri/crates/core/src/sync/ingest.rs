//! The sink that readers stream into. It commits as it goes, so memory stays flat however large the file.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use threadkeep_model::{Message, Problem, TurnEnd, Usage};
use threadkeep_sources::Sink;

use super::Located;
use super::batch::{Basis, Batch, Responses};
use super::comparison::Comparison;
use crate::store::problems::Tally;
use crate::store::{Store, events};

/// Why a read ended early.
pub enum Halt {
    /// Another process wrote to the session meanwhile.
    Overtaken,
    Stopped,
    Failed(anyhow::Error),
}

pub struct Ingest<'a> {
    pub store: &'a Store,
    pub stop: &'a AtomicBool,
    pub located: &'a Arc<Located>,
    pub tombstones: &'a HashSet<i64>,
    /// A rebuild is swapped in by a single transaction.
    pub commits_early: bool,
    pub basis: Basis,
    pub comparison: Comparison<'a>,
    pub gathered: Gathered,
}

#[derive(Default)]
pub struct Gathered {
    pub halt: Option<Halt>,
    pub problems: Tally,
    pub turn_ends: HashMap<i64, TurnEnd>,
    pub responses: Responses,
    pub latest_message_at: Option<i64>,
    pub committed_messages: bool,
}

impl Ingest<'_> {
    fn take(&mut self, message: Message, may_replace: bool) -> ControlFlow<()> {
        if self.stop.load(Ordering::Relaxed) {
            self.gathered.halt.get_or_insert(Halt::Stopped);
        }
        if self.gathered.halt.is_none() && !self.tombstones.contains(&events::subject(&message.id)) {
            self.gathered.latest_message_at = self.gathered.latest_message_at.max(message.at);
            let taken = self.comparison.message(message, may_replace).and_then(|()| self.commit_if_heavy());
            self.note(taken);
        }
        if self.gathered.halt.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn commit_if_heavy(&mut self) -> Result<()> {
        if self.commits_early && self.comparison.is_heavy() {
            let responses = std::mem::take(&mut self.gathered.responses);
            let (located, content) = (self.located.clone(), self.comparison.take().seal()?);
            let batch = Batch { located, basis: self.basis, content, responses, ending: None };
            match self.store.write_in_background(|tx| batch.apply(tx))? {
                Some(basis) => (self.basis, self.gathered.committed_messages) = (basis, true),
                None => self.gathered.halt = Some(Halt::Overtaken),
            }
            fail::fail_point!("sync.batch_committed");
        }
        Ok(())
    }

    fn note(&mut self, outcome: Result<()>) {
        if let Err(failure) = outcome {
            self.gathered.halt.get_or_insert(Halt::Failed(failure));
        }
    }
}

impl Sink for Ingest<'_> {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        self.take(message, true)
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.take(message, false)
    }

    fn retract(&mut self, message_id: &str) {
        let retracted = self.comparison.retract(events::subject(message_id));
        self.note(retracted);
    }

    fn turn_end(&mut self, end: TurnEnd) {
        let subject = events::subject(&end.prompt_id);
        if !self.tombstones.contains(&subject) {
            self.gathered.turn_ends.insert(subject, end);
        }
    }

    fn usage(&mut self, response_id: &str, model: Option<&str>, usage: Usage) {
        let response = crate::ids::hash(format!("response\0{response_id}"));
        if !self.tombstones.contains(&response) {
            self.gathered.responses.insert(response, (model.map(str::to_owned), usage));
        }
    }

    fn problem(&mut self, problem: Problem) {
        self.gathered.problems.add(&problem, self.comparison.last_subject());
    }
}
