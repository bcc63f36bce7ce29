//! Reads a session from either store. Its rows change in place, so the last few are read again each time.

use serde::{Deserialize, Serialize};
use threadkeep_model::{Cause, MessageKind, PartKind, Problem, TurnStatus, Usage};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::database::Database;
use super::message::Draft;
use super::record::{Info, Piece, Session};
use super::storage::Storage;
use super::store::{Entry, Store};
use crate::reading::checkpoint::Checkpoint;
use crate::reading::ids::derived;
use crate::reading::sqlite::Snapshot;
use crate::reading::time::Span;
use crate::reading::transcript::{Progress, Transcript};
use crate::{Facts, Found, ReadError, ReadResult, Reading, Scope, Sink, SourceParent};

/// More than a running reply and the prompts queued behind it.
const UNSETTLED: usize = 8;

/// The checkpoint's progress stands after the settled rows.
#[derive(Default, Serialize, Deserialize)]
struct State {
    revision: u64,
    /// The rows that are not read again.
    settled: Digest,
    /// The ids sent for the other rows. The next read must start with the same, or it is no append.
    sent: Digest,
    /// There was a revert or a problem, which only a full read can take back.
    is_provisional: bool,
    span: Span,
    model: Option<String>,
    call_id: Option<String>,
}

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Digest {
    count: usize,
    hash: u64,
}

impl Digest {
    fn and(self, text: &str) -> Self {
        Self { count: self.count + 1, hash: xxh3_64_with_seed(text.as_bytes(), self.hash) }
    }

    fn of(entries: &[Entry]) -> Self {
        entries.iter().fold(Self::default(), |digest, entry| digest.and(&format!("{} {}", entry.id, entry.stamp)))
    }
}

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    let earlier = Checkpoint::<State>::load(checkpoint)?;
    let (is_append, is_survey) = (checkpoint.is_some(), sink.is_survey());
    let store: &dyn Store = match &found.fragment {
        // Another session changed the database.
        Some(_) if is_append && earlier.state.revision == found.revision => {
            return Ok(Reading {
                facts: earlier.state.facts(found.facts.clone()),
                checkpoint: checkpoint.map(Vec::from),
                ..Reading::default()
            });
        }
        Some(id) => &Database { snapshot: &Snapshot::open(scope, &found.path)?, session: id },
        None => &Storage { scope, path: &found.path },
    };
    let Checkpoint { progress, mut state, .. } = earlier;
    let session = match store.session() {
        Err(problem) if problem.cause == Cause::BrokenRecord => {
            sink.problem(problem);
            state.is_provisional = true;
            Session::default()
        }
        session => session?.ok_or_else(|| Problem::new(&found.path, Cause::ReadFailed))?,
    };
    let outline = store.outline(!is_survey)?;
    let revert = session.revert.0.as_ref().and_then(|revert| {
        Some(outline.iter().position(|entry| entry.id == revert.message_id)? + usize::from(revert.part_id.is_some()))
    });
    state.is_provisional |= revert.is_some();
    let start = state.settled.count;
    if is_append && (state.is_provisional || outline.get(..start).map(Digest::of) != Some(state.settled)) {
        return Err(ReadError::NeedsFullRead);
    }

    let facts = Facts { successor: found.facts.successor.clone(), ..Facts::from(&session) };
    if let (Some(SourceParent::Subagent { key, .. }), None) = (&facts.parent, &state.call_id) {
        state.call_id = starting_call(store, key, &found.key, facts.created_at.unwrap_or(i64::MAX));
    }
    let end = revert.unwrap_or(outline.len().saturating_sub(UNSETTLED).max(start));
    let (expected, is_subagent) = (state.sent, facts.parent.is_some());
    let mut reader = Reader { scope, store, is_subagent, is_survey, state, expected, so_far: Digest::default() };
    let progress = reader.stretch(&outline[start..end], Transcript::new(sink, progress), false)?;
    let settled_progress =
        serde_json::to_vec(&progress).and_then(|json| serde_json::from_slice(&json)).unwrap_or_default();
    reader.stretch(&outline[end..], Transcript::new(sink, progress), revert.is_some())?;
    if reader.so_far.count < expected.count {
        return Err(ReadError::NeedsFullRead);
    }
    store.verify()?;

    let state = State { revision: found.revision, settled: Digest::of(&outline[..end]), ..reader.state };
    let facts = state.facts(facts);
    let checkpoint = serde_json::to_vec(&Checkpoint { position: None, progress: settled_progress, state }).ok();
    Ok(Reading { facts, checkpoint, ..Reading::default() })
}

impl State {
    fn facts(&self, mut facts: Facts) -> Facts {
        // The session's own time also moves when it is renamed or archived.
        facts.updated_at = self.span.last.or(facts.updated_at);
        facts.created_at = facts.created_at.or(self.span.first);
        facts.model.clone_from(&self.model);
        if let Some(SourceParent::Subagent { call_id, .. }) = &mut facts.parent {
            call_id.clone_from(&self.call_id);
        }
        facts
    }
}

fn starting_call(store: &dyn Store, parent: &str, child: &str, created: i64) -> Option<String> {
    store.messages_until(parent, created, UNSETTLED).ok()?.iter().find_map(|message| {
        let mut call_id = None;
        let mut look = |json: &str| {
            let Piece { call_id: id, state, .. } = serde_json::from_str(json)?;
            if state.and_then(|state| state.metadata).is_some_and(|metadata| &*metadata.session_id == child) {
                call_id = id.non_empty();
            }
            Ok(())
        };
        store.parts(message, &mut look).ok()?;
        call_id
    })
}

struct Reader<'a> {
    scope: &'a Scope,
    store: &'a dyn Store,
    is_subagent: bool,
    is_survey: bool,
    state: State,
    expected: Digest,
    so_far: Digest,
}

impl Reader<'_> {
    fn stretch(
        &mut self,
        entries: &[Entry],
        mut transcript: Transcript,
        is_undone: bool,
    ) -> Result<Progress, ReadError> {
        self.state.sent = Digest::default();
        entries.iter().try_for_each(|entry| self.row(&entry.id, &mut transcript))?;
        if is_undone {
            transcript.retract_range(0..transcript.mark());
        }
        transcript.finish()
    }

    fn row(&mut self, id: &str, transcript: &mut Transcript) -> Result<(), ReadError> {
        let mut info = None::<Info>;
        let problems =
            self.store.message(id, &mut |json| serde_json::from_str(json).map(|parsed| info = Some(parsed)))?;
        self.report(&problems, transcript);
        let Some(info) = info else { return Ok(()) };
        if self.is_survey && &*info.role == "assistant" {
            self.note_facts(&info, transcript);
            return Ok(());
        }
        let mut draft = Draft::new(self.scope, id, &info, self.is_subagent);
        let problems = self.store.parts(id, &mut |json| serde_json::from_str(json).map(|piece| draft.take(piece)))?;
        draft.finish();
        self.report(&draft.problems, transcript);
        self.note_facts(&info, transcript);

        let is_finished = match info.finish.0.as_deref() {
            Some(reason) => !matches!(reason, "tool-calls" | "unknown"),
            None => info.time.0.is_some_and(|time| time.completed.0.is_some()),
        };
        let is_silent =
            draft.messages.iter().flat_map(|(message, _)| &message.parts).all(|part| part.kind == PartKind::Reasoning);
        for (message, is_whole) in draft.messages {
            (self.so_far, self.state.sent) = (self.so_far.and(&message.id), self.state.sent.and(&message.id));
            if self.so_far.count == self.expected.count && self.so_far != self.expected {
                return Err(ReadError::NeedsFullRead);
            }
            let is_reply = message.kind == MessageKind::Reply;
            transcript.send_as(message, is_whole && problems.is_empty())?;
            if is_reply && !is_finished {
                transcript.expect_more();
            }
        }
        self.report(&problems, transcript);
        if is_silent && info.finish.0.as_deref() == Some("stop") && !info.summary.is_true() {
            transcript.end_turn(TurnStatus::Completed);
        }
        Ok(())
    }

    fn note_facts(&mut self, info: &Info, transcript: &mut Transcript) {
        let (at, model) = (info.time.0.and_then(|time| time.created.0), info.model_id.0.as_deref());
        self.state.span.include(at);
        self.state.model = model.map(str::to_owned).or(self.state.model.take());
        if let Some(usage) = info.tokens.0.map(Usage::from).filter(|usage| *usage != Usage::default()) {
            // A fork copies its responses under new ids, but with their times.
            let response = derived(at, &[model.unwrap_or_default(), &format!("{} {}", usage.input, usage.cached)]);
            transcript.usage(&response, model, usage);
        }
    }

    fn report(&mut self, problems: &[Problem], transcript: &mut Transcript) {
        self.state.is_provisional |= !problems.is_empty();
        transcript.problems_here(problems);
    }
}
