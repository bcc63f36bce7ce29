//! Reads a thread across its files.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::lineage::{self, Base, Header};
use super::record::{BULK, Record};
use super::thread::{Thread, ThreadState};
use crate::reading::checkpoint::Checkpoint;
use crate::reading::lines::Fault;
use crate::reading::log::Log;
use crate::reading::transcript::Transcript;
use crate::{Facts, Found, ReadError, ReadResult, Scope, Sink, SourceParent};

/// The parent notes a subagent just after starting it, so the first search may come too early.
const SEARCHES_FOR_CALL: u8 = 4;

#[derive(Default, Serialize, Deserialize)]
struct State {
    header: Header,
    /// How many ancestors were found, if the chain broke off.
    broken_chain: Option<usize>,
    spawning_call: Option<String>,
    searches: u8,
    thread: ThreadState,
}

pub fn read(scope: &Scope, found: &Found, checkpoint: Option<&[u8]>, sink: &mut dyn Sink) -> ReadResult {
    let Checkpoint::<State> { position, progress, mut state } = Checkpoint::load(checkpoint)?;
    let mut log = Log::resume(scope, &found.path, position.as_ref())?;
    let mut thread = Thread::new(state.thread, Transcript::new(sink, progress));
    let is_start = log.cursor.offset == 0;
    let header = if is_start { lineage::header_of(&mut log) } else { state.header };
    if is_start {
        thread.transcript.require_all()?;
        state.broken_chain = read_earlier_files(scope, found, &header, &mut thread)?;
        // This file may number its lines from where it branched off.
        thread.state.highest_ordinal = None;
    } else if !header.is_known
        || state.broken_chain.is_some_and(|known| lineage::ancestors(scope, &found.path, &header).0.len() > known)
    {
        return Err(ReadError::NeedsFullRead);
    }
    log.records_and_problems(BULK, |line, _, problems| {
        thread.transcript.problems_here(problems);
        thread.take(&header, Record::parse(line)?, line)
    })?;

    if state.spawning_call.is_none() && header.parent.is_some() && state.searches < SEARCHES_FOR_CALL {
        state.searches += 1;
        state.spawning_call = lineage::spawning_call(scope, &found.path, &header);
    }
    let Thread { state: thread, transcript } = thread;
    let facts = facts(found.facts.clone(), &header, &thread, state.spawning_call.clone());
    Checkpoint::finish(log, transcript, State { header, thread, ..state }, facts)
}

/// Reads what the thread inherits, and what rewinds left behind in its other files.
fn read_earlier_files(
    scope: &Scope,
    found: &Found,
    header: &Header,
    thread: &mut Thread,
) -> Result<Option<usize>, ReadError> {
    let (ancestors, problem) = lineage::ancestors(scope, &found.path, header);
    let broken_chain = problem.is_some().then_some(ancestors.len());
    problem.into_iter().for_each(|problem| thread.transcript.problem(problem));
    let own_files = found.files.get(1..).unwrap_or_default();
    for ancestor in &ancestors {
        let is_own = own_files.contains(&ancestor.path);
        if is_own || !header.is_subagent {
            read_earlier(scope, &ancestor.path, &ancestor.header, Some(&ancestor.base), is_own, thread)?;
        }
    }
    for path in own_files.iter().filter(|path| ancestors.iter().all(|ancestor| ancestor.path != **path)) {
        read_earlier(scope, path, &lineage::header(scope, path), None, true, thread)?;
    }
    Ok(broken_chain)
}

/// Lines within `base` are history. The others were rewound if the file is this thread's own, and else are not ours.
fn read_earlier(
    scope: &Scope,
    path: &Path,
    header: &Header,
    base: Option<&Base>,
    is_own: bool,
    thread: &mut Thread,
) -> Result<(), ReadError> {
    let Some(mut log) = thread.transcript.note(Log::open(scope, path).map(Some)) else { return Ok(()) };
    let mut rewound_from = None;
    log.records_and_problems(BULK, |line, at, problems| {
        thread.transcript.problems_here(problems);
        let record = Record::parse(line)?;
        if rewound_from.is_none() && base.is_none_or(|base| base.excludes(record.ordinal.0, at.offset)) {
            if !is_own {
                return Err(Fault::Enough);
            }
            rewound_from = Some((thread.transcript.mark(), thread.state.clone()));
        }
        thread.take(header, record, line)
    })?;
    if let Some((mark, state)) = rewound_from {
        thread.transcript.retract_range(mark..thread.transcript.mark());
        thread.state = state;
    }
    thread.transcript.problems_here(&log.problems);
    Ok(())
}

fn facts(mut facts: Facts, header: &Header, thread: &ThreadState, call_id: Option<String>) -> Facts {
    (facts.project, facts.model) = (thread.project.clone(), thread.model.clone());
    thread.span.apply(&mut facts);
    let forked_from = header.forked_from.as_ref().or(thread.forked_from.as_ref());
    facts.parent = match &header.parent {
        Some(key) => Some(SourceParent::Subagent { key: key.clone(), call_id }),
        None => forked_from.map(|key| SourceParent::Fork { key: key.clone() }),
    };
    facts.unlisted = header.is_subagent && header.parent.is_none();
    facts
}
