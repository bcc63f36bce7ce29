//! The listing stage: a pass over a new file that keeps only its row, at a third of the cost of storing it.
//!
//! It uses the same reader as a full read, so the title, place and prompt count are right from the start.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use threadkeep_model::{Message, MessageKind, Problem, TurnEnd, Usage};
use threadkeep_sources::{Facts, Sink, SourceParent};

use super::Located;
use super::batch::{Basis, Batch, Content};
use super::settle::Ending;
use super::stamp::FileState;
use crate::library::Core;
use crate::store::projection::{self, Glance};

/// `None` where only a full read can tell whether there is a row, or what it shows.
pub fn prepare(core: &Core, located: &Arc<Located>, file: FileState, stop: &AtomicBool) -> Result<Option<Batch>> {
    let basis = core.store.read(|db| Basis::load(db, &located.identity))?;
    if basis != Basis::default() || is_dependant(&located.found.facts) {
        return Ok(None);
    }
    let mut survey = Survey { stop, prompts: HashMap::new(), latest_message_at: None };
    let Some(reading) = located.read(None, &mut survey).ok().filter(|reading| !is_dependant(&reading.facts)) else {
        return Ok(None);
    };
    let standing = survey.prompts.values().filter_map(|(place, preview)| Some((place, preview.as_ref()?)));
    let Some((_, preview)) = standing.clone().min() else { return Ok(None) };
    let ending = Ending {
        source: located.unread_source(),
        glance: Some(Glance { preview: preview.clone(), prompts: standing.count() as u32 }),
        active_at: reading.facts.updated_at.or(survey.latest_message_at).unwrap_or(file.modified),
        reading: Some(reading),
        problems: Default::default(),
        turn_ends: HashMap::new(),
        feeds: true,
        replaced: false,
        rebuilt: false,
        has_new_messages: false,
    };
    let content = Content::default().seal()?;
    Ok(Some(Batch { located: located.clone(), basis, content, responses: HashMap::new(), ending: Some(ending) }))
}

/// A subagent is no row, and a twin is one only if it has messages that its successor lacks.
fn is_dependant(facts: &Facts) -> bool {
    facts.unlisted || facts.successor.is_some() || matches!(facts.parent, Some(SourceParent::Subagent { .. }))
}

struct Survey<'a> {
    stop: &'a AtomicBool,
    /// By message id: its place, and its preview while it stands.
    prompts: HashMap<String, (usize, Option<String>)>,
    latest_message_at: Option<i64>,
}

impl Sink for Survey<'_> {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        self.latest_message_at = self.latest_message_at.max(message.at);
        if message.kind == MessageKind::Prompt {
            let (place, preview) = (self.prompts.len(), projection::preview(&message));
            self.prompts.entry(message.id).or_insert((place, None)).1 = Some(preview);
        } else {
            self.retract(&message.id);
        }
        if self.stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.message(message)
    }

    fn retract(&mut self, message_id: &str) {
        if let Some((_, preview)) = self.prompts.get_mut(message_id) {
            *preview = None;
        }
    }

    fn turn_end(&mut self, _: TurnEnd) {}

    fn usage(&mut self, _: &str, _: Option<&str>, _: Usage) {}

    fn problem(&mut self, _: Problem) {}

    fn is_survey(&self) -> bool {
        true
    }
}
