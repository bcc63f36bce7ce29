//! The way from a reader to the sink. Messages stream through; an outline of them stays, for rewinds and turns.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Message, MessageKind, Problem, TurnStatus, Usage};

use super::bulk::HUGE_BYTES;
use super::checkpoint::remember;
use super::ids::hash;
use super::turns::{Beat, Exchange, Outline, Turns};
use crate::{ReadError, Sink};

const MAX_REMEMBERED: usize = 16;

/// What a transcript carries from one read to the next.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    turns: Turns,
    recent_ids: Vec<u64>,
    missing_pieces: Vec<PathBuf>,
}

impl Progress {
    pub fn has_regained_a_piece(&self) -> bool {
        self.missing_pieces.iter().any(|path| path.exists())
    }
}

pub struct Transcript<'a> {
    sink: &'a mut dyn Sink,
    progress: Progress,
    /// The latest message and whether it is whole. It waits, since the next record often revises it.
    held: Option<(Message, bool)>,
    /// Problems that lie after the held message, and wait for it.
    after_held: Vec<Problem>,
    steps: Vec<Step>,
    step_of: HashMap<u64, usize>,
}

struct Step {
    beat: Beat,
    is_live: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(sink: &'a mut dyn Sink, progress: Progress) -> Self {
        Self { sink, progress, held: None, after_held: Vec::new(), steps: Vec::new(), step_of: HashMap::new() }
    }

    /// Adds a message, or replaces the one with its id.
    pub fn send(&mut self, message: Message) -> Result<(), ReadError> {
        self.send_as(message, true)
    }

    /// `is_whole` is false when spilled content could not be read.
    pub fn send_as(&mut self, message: Message, is_whole: bool) -> Result<(), ReadError> {
        if !self.holds(&message.id) {
            self.step_of.insert(hash(&message.id), self.steps.len());
            self.push(Beat::Message(Outline::from(&message)));
        }
        self.pass(message, is_whole)
    }

    /// Sends a message that has no bearing on turns: an aside, or a new version of one sent before.
    pub fn pass(&mut self, message: Message, is_whole: bool) -> Result<(), ReadError> {
        if self.held.as_ref().is_some_and(|(held, _)| held.id != message.id) {
            self.flush()?;
        }
        // A huge message is not kept while the next record is read. A prompt must be, as it may be reclassified.
        let bytes: usize = message.parts.iter().map(|part| part.text.len()).sum();
        let can_wait = bytes < HUGE_BYTES || message.kind == MessageKind::Prompt;
        self.held = Some((message, is_whole));
        if can_wait { Ok(()) } else { self.flush() }
    }

    /// Whether a live message has this id. Of earlier reads, only the last few messages are known.
    pub fn holds(&self, id: &str) -> bool {
        let id = hash(id);
        self.step_of.get(&id).map_or_else(|| self.progress.recent_ids.contains(&id), |&step| self.steps[step].is_live)
    }

    /// Whether this is one of the last few messages of earlier reads.
    pub fn held_before(&self, id: &str) -> bool {
        !self.progress.recent_ids.is_empty() && self.progress.recent_ids.contains(&hash(id))
    }

    /// Fails if earlier reads sent messages, since this one cannot see them to change them.
    pub fn require_all(&self) -> Result<(), ReadError> {
        if self.progress.recent_ids.is_empty() { Ok(()) } else { Err(ReadError::NeedsFullRead) }
    }

    /// Changes the kind of the latest message.
    pub fn reclassify(&mut self, kind: MessageKind) -> Result<(), ReadError> {
        let (message, _) = self.held.as_mut().ok_or(ReadError::NeedsFullRead)?;
        message.kind = kind;
        if let Some(Beat::Message(outline)) = self.step_of.get(&hash(&message.id)).map(|&at| &mut self.steps[at].beat) {
            outline.kind = kind;
        }
        Ok(())
    }

    /// Says that the model had more to come after the latest reply.
    pub fn expect_more(&mut self) {
        if let Some(Step { beat: Beat::Message(outline), .. }) = self.steps.last_mut() {
            outline.may_be_last = false;
        }
    }

    pub fn begin_turn(&mut self) {
        self.push(Beat::Begin);
    }

    pub fn end_turn(&mut self, status: TurnStatus) {
        self.push(Beat::End(status));
    }

    /// A question to the user, which holds a turn open as a tool call does.
    pub fn question(&mut self, id: &str, is_answered: bool) {
        self.push(Beat::Question(if is_answered { Exchange::Answered(hash(id)) } else { Exchange::Asked(hash(id)) }));
    }

    /// A place in this read, for [`Self::retract_range`].
    pub fn mark(&self) -> usize {
        self.steps.len()
    }

    pub fn retract_range(&mut self, marks: Range<usize>) {
        self.steps[marks].iter_mut().for_each(|step| step.is_live = false);
    }

    pub fn retract(&mut self, id: &str) {
        if let Some(&step) = self.step_of.get(&hash(id)) {
            self.retract_range(step..step + 1);
        }
    }

    /// Retracts the last `count` prompts and all that followed them.
    pub fn retract_turns(&mut self, count: usize) -> Result<(), ReadError> {
        self.require_all()?;
        let is_prompt = |beat: &Beat| matches!(beat, Beat::Message(outline) if outline.kind == MessageKind::Prompt);
        let prompts = self.steps.iter().enumerate().rev().filter(|(_, step)| step.is_live && is_prompt(&step.beat));
        if let Some((first, _)) = prompts.take(count).last() {
            self.retract_range(first..self.mark());
        }
        Ok(())
    }

    pub fn usage(&mut self, response_id: &str, model: Option<&str>, usage: Usage) {
        self.sink.usage(response_id, model, usage);
    }

    pub fn problem(&mut self, problem: Problem) {
        if problem.cause == Cause::MissingPiece && problem.line.is_none() && !problem.path.exists() {
            remember(&mut self.progress.missing_pieces, problem.path.clone(), MAX_REMEMBERED);
        }
        self.sink.problem(problem);
    }

    /// Reports problems that lie after the last message sent.
    pub fn problems_here(&mut self, problems: &[Problem]) {
        match self.held {
            Some(_) => self.after_held.extend_from_slice(problems),
            None => problems.iter().for_each(|problem| self.problem(problem.clone())),
        }
    }

    /// Reports the problem, if there is one, and goes on without the value.
    pub fn note<T>(&mut self, result: Result<Option<T>, Problem>) -> Option<T> {
        result.map_err(|problem| self.problem(problem)).ok().flatten()
    }

    pub fn finish(mut self) -> Result<Progress, ReadError> {
        self.flush()?;
        let has_news = !self.steps.is_empty();
        for (at, Step { beat, is_live }) in self.steps.into_iter().enumerate() {
            if let Beat::Message(outline) = &beat {
                let id = hash(&outline.id);
                if is_live {
                    remember(&mut self.progress.recent_ids, id, MAX_REMEMBERED);
                } else if self.step_of[&id] == at {
                    self.sink.retract(&outline.id);
                }
            }
            if is_live {
                self.progress.turns.advance(beat, self.sink);
            }
        }
        if has_news {
            self.progress.turns.report(self.sink);
        }
        Ok(self.progress)
    }

    fn push(&mut self, beat: Beat) {
        self.steps.push(Step { beat, is_live: true });
    }

    fn flush(&mut self) -> Result<(), ReadError> {
        let Some((message, is_whole)) = self.held.take() else { return Ok(()) };
        let flow = if is_whole { self.sink.message(message) } else { self.sink.partial_message(message) };
        std::mem::take(&mut self.after_held).into_iter().for_each(|problem| self.problem(problem));
        flow.continue_value().ok_or(ReadError::Stopped)
    }
}
