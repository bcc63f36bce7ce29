use std::path::Path;

use memchr::memmem;
use threadkeep_model::{Cause, Problem, TitleOrigin};

use super::discover::is_document;
use super::origin;
use super::record::{BULK, Record};
use super::replay::{Replay, State};
use crate::reading::checkpoint::Checkpoint;
use crate::reading::json;
use crate::reading::lines::Fault;
use crate::reading::log::Log;
use crate::reading::objects::Objects;
use crate::reading::transcript::{Progress, Transcript};
use crate::{Facts, Found, ReadError, ReadResult, Reading, Scope, Sink, SourceParent, SourceTitle};

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    if is_document(&found.path) {
        return read_document(scope, found, sink);
    }
    let Checkpoint::<State> { position, progress, mut state } = Checkpoint::load(checkpoint)?;
    let mut log = Log::resume(scope, &found.path, position.as_ref())?;
    if state.is_copying {
        return Err(ReadError::NeedsFullRead);
    }
    state.is_subagent |= found.facts.parent.is_some();
    let mut replay = Replay::new(scope, &found.path, state, Transcript::new(sink, progress));
    log.records_and_problems(BULK, |line, _, problems| {
        replay.state.is_damaged |= !problems.is_empty();
        replay.transcript.problems_here(problems);
        replay.take(serde_json::from_str(line)?)
    })?;
    if !replay.rewordings.is_empty() {
        Log::open(scope, &found.path)?.records(|line, _| Ok(replay.reword(serde_json::from_str(line)?)?))?;
    }
    replay.state.is_damaged |= !log.problems.is_empty();
    // Gemini CLI drops everything at a rewind to an unknown message; in a damaged file, that message was lost.
    if !replay.state.is_damaged {
        replay.transcript.retract_range(0..replay.lost_rewind);
    }
    let Replay { mut state, transcript, .. } = replay;
    let facts = facts(scope, found, &mut state);
    Checkpoint::finish(log, transcript, state, facts)
}

/// A document is written anew at each change, so it has no checkpoint.
fn read_document(scope: &Scope, found: &Found, sink: &mut dyn Sink) -> ReadResult {
    let (path, bytes) = (&found.path, scope.read_whole(&found.path)?);
    let mut replay = Replay::new(scope, path, State::default(), Transcript::new(sink, Progress::default()));
    replay.state.is_subagent = found.facts.parent.is_some();
    match serde_json::from_str::<Record>(&json::decode(&bytes)) {
        Ok(document) => take(&mut replay, document, Problem::new(path, Cause::BrokenRecord))?,
        Err(_) => salvage(&mut replay, path, &bytes)?,
    }
    let facts = facts(scope, found, &mut replay.state);
    replay.transcript.finish()?;
    Ok(Reading { facts, ..Reading::default() })
}

/// Takes the whole messages out of a document that is not valid JSON.
fn salvage(replay: &mut Replay, path: &Path, bytes: &[u8]) -> Result<(), ReadError> {
    let mut is_reported = false;
    let list = memmem::find(bytes, b"\"messages\"").and_then(|at| Some(at + memchr::memchr(b'[', &bytes[at..])?));
    let (before, list) = bytes.split_at(list.unwrap_or_default());
    let (mut objects, lines_before) = (Objects::new(list), memchr::memchr_iter(b'\n', before).count() as u64);
    while let Ok(Some(outcome)) = objects.next() {
        let problem = Problem::at_line(path, lines_before + objects.line, Cause::BrokenRecord);
        // What closes the document is no message either.
        if outcome.is_err() && !std::mem::replace(&mut is_reported, true) {
            replay.transcript.problems_here(std::slice::from_ref(&problem));
        }
        let text = json::decode(objects.latest());
        let record = serde_json::from_str::<Record>(&text).ok().filter(|record| !record.r#type.is_empty());
        if let Some(record) = record {
            take(replay, record, problem)?;
            objects.accept();
        }
    }
    if !is_reported {
        replay.transcript.problem(Problem::new(path, Cause::BrokenRecord));
    }
    Ok(())
}

fn take(replay: &mut Replay, record: Record, problem: Problem) -> Result<(), ReadError> {
    match replay.take(record) {
        Ok(()) => {}
        Err(Fault::Abort(error)) => return Err(error),
        Err(_) => replay.transcript.problem(problem),
    }
    Ok(())
}

fn facts(scope: &Scope, found: &Found, state: &mut State) -> Facts {
    let mut facts = Facts { model: state.model.clone(), ..found.facts.clone() };
    state.span.apply(&mut facts);
    facts.created_at = state.started.or(facts.created_at);
    // A subagent's summary is its result.
    state.summary.take_if(|_| state.is_subagent);
    facts.title = state.summary.clone().map(|text| SourceTitle { text, origin: TitleOrigin::Automatic });
    match &mut facts.parent {
        Some(SourceParent::Subagent { key, call_id }) => {
            state.call_id = state.call_id.take().or_else(|| origin::call_id(scope, found, key, state.task?));
            call_id.clone_from(&state.call_id);
        }
        _ => facts.unlisted = state.is_subagent,
    }
    facts
}
