//! Replays a session's records into the history that its user saw.
//!
//! Gemini CLI's own replay gives the model's context, from which interrupts and compression remove messages. Here
//! only a rewind takes messages back, and the copies that compression makes are left out.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, Message, MessageKind, Part, PartKind};

use super::pieces::{Pieces, pieces, signature};
use super::record::{Block, Record, blocks};
use super::results;
use crate::reading::checkpoint::remember;
use crate::reading::files::optional;
use crate::reading::ids::{derived, hash};
use crate::reading::json::Content;
use crate::reading::lines::Fault;
use crate::reading::time::Span;
use crate::reading::transcript::Transcript;
use crate::{ReadError, Scope};

const MAX_REMEMBERED: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub started: Option<i64>,
    pub span: Span,
    pub model: Option<String>,
    pub summary: Option<String>,
    pub is_subagent: bool,
    /// The hash of a subagent's task, and the parent's call that gave it.
    pub task: Option<u64>,
    pub call_id: Option<String>,
    /// Between a compression's summary and the patch that ends it.
    pub is_copying: bool,
    /// A record could not be read.
    pub is_damaged: bool,
    /// Hashes of the latest messages' ids and signatures, which tell a patch that changes no words.
    recent: Vec<(u64, u64)>,
    answered: Vec<u64>,
    awaits_reply: bool,
}

pub struct Replay<'a> {
    pub state: State,
    pub transcript: Transcript<'a>,
    /// New words for messages, by id. The messages have gone by, so a second pass applies them.
    pub rewordings: HashMap<String, Vec<String>>,
    /// Where the latest rewind to an unknown message stood.
    pub lost_rewind: usize,
    scope: &'a Scope,
    path: &'a Path,
    seen: HashMap<u64, Seen>,
    /// The mark of the latest prompt with each signature.
    prompts: HashMap<u64, usize>,
    copies: HashSet<u64>,
}

struct Seen {
    mark: usize,
    words: u64,
}

impl<'a> Replay<'a> {
    pub fn new(scope: &'a Scope, path: &'a Path, state: State, transcript: Transcript<'a>) -> Self {
        let (rewordings, prompts, copies) = Default::default();
        let seen = state.recent.iter().map(|&(id, words)| (id, Seen { mark: 0, words })).collect();
        Self { state, transcript, rewordings, lost_rewind: 0, scope, path, seen, prompts, copies }
    }

    pub fn take(&mut self, mut record: Record) -> Result<(), Fault> {
        if let Some(patch) = record.patch.take() {
            self.state.is_copying = false;
            return Ok(self.patch(*patch)?);
        }
        if !record.rewind_to.is_empty() {
            self.transcript.require_all()?;
            match self.seen.get(&hash(&record.rewind_to)) {
                Some(seen) => self.transcript.retract_range(seen.mark..self.transcript.mark()),
                None => self.lost_rewind = self.transcript.mark(),
            }
            self.state.awaits_reply = false;
            return Ok(());
        }
        if !record.r#type.is_empty() {
            self.message(record)
        } else {
            self.header(record.set.take().map_or(record, |set| *set))
        }
    }

    fn header(&mut self, header: Record) -> Result<(), Fault> {
        self.state.started = self.state.started.or(header.start_time.0);
        self.state.is_subagent |= &*header.kind == "subagent";
        self.state.summary = header.summary.map(String::from).or(self.state.summary.take());
        let Content::List(messages) = header.messages else { return Ok(()) };
        self.transcript.require_all()?;
        let mut outcome = Ok(());
        for message in messages {
            match serde_json::from_str(message.get()).map_err(Fault::from).and_then(|record| self.message(record)) {
                Ok(()) => {}
                Err(abort @ Fault::Abort(_)) => return Err(abort),
                Err(_) => outcome = Err(Fault::Problem(Cause::BrokenRecord)),
            }
        }
        self.state.is_copying = false;
        outcome
    }

    /// Only changed words are taken. Patches also shorten old tool output, which is of use to the model alone.
    fn patch(&mut self, mut patch: Record) -> Result<(), ReadError> {
        for update in std::mem::take(&mut patch.updates).into_list().into_iter().chain([patch]) {
            let (id, content) = (hash(&update.id), blocks(update.content));
            let Some(words) = signature(&content).map(|signature| hash(&signature)) else { continue };
            if self.seen.get(&id).is_some_and(|seen| seen.words == words) {
                continue;
            }
            self.transcript.require_all()?;
            if let Some(seen) = self.seen.get_mut(&id).filter(|_| !self.copies.contains(&id)) {
                seen.words = words;
                self.state.recent.retain(|&(recent, _)| recent != id);
                let texts = content.into_iter().filter(|block| !block.thought.is_true()).map(|block| block.text.into());
                self.rewordings.insert(update.id.into(), texts.collect());
            }
        }
        Ok(())
    }

    fn message(&mut self, mut record: Record) -> Result<(), Fault> {
        let is_speech = matches!(&*record.r#type, "user" | "gemini");
        if is_speech
            && matches!(record.content, Content::Absent | Content::Other)
            && matches!(record.tool_calls, Content::Absent)
        {
            return Err(Fault::Problem(Cause::BrokenRecord));
        }
        let content = blocks(std::mem::take(&mut record.content));
        let (at, signature) = (record.timestamp.0, signature(&content).unwrap_or_default());
        let id = record.id.non_empty().unwrap_or_else(|| derived(at, &[&record.r#type, &signature]));
        let (key, words) = (hash(&id), hash(&signature));
        let is_response = !record.model.is_empty() || record.tokens.0.is_some();
        self.state.is_copying &= !is_response;
        let original = self.prompts.get(&words).copied().filter(|_| &*record.r#type == "user");
        let is_copy = is_speech && (&*record.r#type == "gemini" || signature.is_empty() || original.is_some());
        if self.state.is_copying && is_copy && !self.seen.contains_key(&key) {
            self.copies.insert(key);
        }
        // A rewind to a copy takes back its original.
        let mark = original.filter(|_| self.copies.contains(&key)).unwrap_or(self.transcript.mark());
        let is_new = !self.seen.contains_key(&key);
        self.seen.entry(key).and_modify(|seen| seen.words = words).or_insert(Seen { mark, words });
        self.state.recent.retain(|&(recent, _)| recent != key);
        remember(&mut self.state.recent, (key, words), MAX_REMEMBERED);
        if self.copies.contains(&key) {
            return Ok(());
        }
        self.rewordings.remove(&id);
        let model = record.model.non_empty();
        if let Some(tokens) = record.tokens.0 {
            self.transcript.usage(&id, model.as_deref(), tokens.into());
        }
        self.state.model = model.clone().or(self.state.model.take());
        let is_user = &*record.r#type == "user";
        let Some(mut pieces) = self.pieces(record, content) else { return Ok(()) };
        if is_new {
            self.state.span.include(at);
            self.follow(&mut pieces, words, mark)?;
        }
        if is_user {
            self.drop_repeated(&mut pieces.results);
        }
        Ok(self.send(
            Message { id, kind: pieces.kind, at, model, parts: pieces.speech },
            pieces.context,
            pieces.results,
        )?)
    }

    /// Sends a message again with the words that a patch gave it.
    pub fn reword(&mut self, mut record: Record) -> Result<(), ReadError> {
        let Some(texts) = self.rewordings.get(&*record.id).cloned() else { return Ok(()) };
        let mut content = blocks(std::mem::take(&mut record.content));
        content.retain(|block| block.text.is_empty() || block.thought.is_true());
        content.splice(..0, blocks(Content::List(texts.into_iter().map(|text| Content::Text(text.into())).collect())));
        let (id, at, model) = (record.id.to_string(), record.timestamp.0, record.model.non_empty());
        match self.pieces(record, content).filter(|pieces| !pieces.speech.is_empty() && self.transcript.holds(&id)) {
            Some(Pieces { kind, speech, .. }) => {
                self.transcript.pass(Message { id, kind, at, model, parts: speech }, true)
            }
            None => Ok(()),
        }
    }

    fn pieces(&self, record: Record, content: Vec<Block>) -> Option<Pieces> {
        let mut pieces = pieces(record, content)?;
        if pieces.kind == MessageKind::Prompt && self.state.is_subagent {
            pieces.kind = MessageKind::Instruction;
        }
        Some(pieces)
    }

    /// Notes what a new message means for those after it.
    fn follow(&mut self, pieces: &mut Pieces, words: u64, mark: usize) -> Result<(), ReadError> {
        let Some(last) = pieces.speech.last() else { return Ok(()) };
        match pieces.kind {
            MessageKind::Prompt | MessageKind::Instruction => {
                self.prompts.insert(words, mark);
                self.state.task = self.state.task.or(self.state.is_subagent.then(|| hash(last.text.trim())));
                self.state.awaits_reply = true;
            }
            MessageKind::Compaction => {
                self.transcript.require_all()?;
                // An imported session starts with the summary, and has nothing but the copies.
                self.state.is_copying = !self.prompts.is_empty();
            }
            // A slash command's error does not fail the turn before it.
            MessageKind::Failure if !self.state.awaits_reply && !last.text.starts_with("[API Error") => {
                pieces.kind = MessageKind::Command;
            }
            MessageKind::Reply | MessageKind::Failure | MessageKind::Interrupt => self.state.awaits_reply = false,
            _ => {}
        }
        Ok(())
    }

    /// Each result is recorded with its call, and again as a message to the model.
    fn drop_repeated(&self, results: &mut Vec<Part>) {
        let mut is_repeat = false;
        results.retain(|part| {
            is_repeat = part.call_id.as_deref().map_or(is_repeat, |id| self.state.answered.contains(&hash(id)));
            !is_repeat
        });
    }

    fn send(&mut self, message: Message, context: Vec<Part>, mut results: Vec<Part>) -> Result<(), ReadError> {
        let (id, at, has_speech) = (message.id.clone(), message.at, !message.parts.is_empty());
        let beside =
            |kind, parts| Message::new(if has_speech { format!("{id}:{kind}") } else { id.clone() }, kind, at, parts);
        let calls = message.parts.iter().filter(|part| part.kind == PartKind::ToolCall);
        let calls: Vec<_> = calls.filter_map(|call| call.call_id.clone()).collect();
        if has_speech {
            self.transcript.send(message)?;
        }
        // Calls and results come with later versions of a message, whose first version alone counts for the turn.
        calls.iter().for_each(|call| self.transcript.question(call, false));
        let mut is_whole = true;
        for part in &mut results {
            let Some(call) = &part.call_id else { continue };
            self.transcript.question(call, true);
            remember(&mut self.state.answered, hash(call), 4 * MAX_REMEMBERED);
            // Gemini CLI clears these files away, so a missing one is no problem.
            is_whole &= self.transcript.note(optional(results::restore(self.scope, self.path, part))).is_some();
        }
        let has_results = !results.is_empty();
        if has_results {
            self.state.awaits_reply = true;
            self.transcript.send_as(beside(MessageKind::ToolOutput, results), is_whole)?;
        }
        if !context.is_empty() {
            self.transcript.send(Message::new(format!("{id}:context"), MessageKind::Context, at, context))?;
        }
        Ok(())
    }
}
