//! Reading one session: from its checkpoint if that holds, otherwise from the start.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::{Cause, ErrorCode, Problem};
use threadkeep_sources::{ReadError, Reading};

use super::Located;
use super::batch::{Basis, Batch};
use super::comparison::{Comparison, Mode};
use super::ingest::{Gathered, Halt, Ingest};
use super::settle::{Ending, drop_purged_title};
use super::stamp::FileState;
use crate::library::Core;
use crate::store::problems::Tally;
use crate::store::sessions::{self, Session};
use crate::store::sources::{self, STALE, SourceRow};

/// Every lost race means that another process stored something, so this is only a guard against spinning.
const ATTEMPTS: usize = 1000;

/// Returns once the library holds what the source held when this was called.
pub fn catch_up(core: &Core, located: &Arc<Located>) -> Result<()> {
    if core.store.read(|db| sources::stamp(db, &located.address()))? == Some(located.observe().stamp) {
        return Ok(());
    }
    let _claim = core.reads.claims.wait(&located.identity);
    for _ in 0..ATTEMPTS {
        let Some(batch) = prepare(core, located, &AtomicBool::new(false))? else { return Ok(()) };
        if core.store.write(|tx| batch.apply(tx))?.is_some() {
            return Ok(());
        }
    }
    Err(ErrorCode::OperationBusy.into())
}

/// Reads the source, and returns the last batch for the caller to commit. `None` if there is nothing to do.
pub fn prepare(core: &Core, located: &Arc<Located>, stop: &AtomicBool) -> Result<Option<Batch>> {
    let mut plan = Plan::default();
    for _ in 0..ATTEMPTS {
        // Observed before reading, so that a change during the read leaves the stamp stale.
        let observed = located.observe();
        let held = core.store.read(|db| Held::load(db, located))?;
        let is_current = held.source.as_ref().is_some_and(|source| source.stamp == observed.stamp);
        let Some(file) = observed.transcript.filter(|_| !is_current) else { return Ok(None) };
        match (Attempt { core, located, held, stamp: observed.stamp, file, plan }).run(stop)? {
            Outcome::Ready(batch) => return Ok(Some(*batch)),
            Outcome::Again(next) => plan = next,
            Outcome::Stopped => return Ok(None),
        }
    }
    Err(ErrorCode::OperationBusy.into())
}

/// What earlier attempts found out.
#[derive(Default, Clone, Copy)]
struct Plan {
    from_start: bool,
    rewritten: bool,
    /// This copy is ahead of the file that fed the session so far.
    takes_over: bool,
}

enum Outcome {
    Ready(Box<Batch>),
    Again(Plan),
    Stopped,
}

struct Held {
    source: Option<SourceRow>,
    session: Option<Session>,
    /// No other file feeds the session: it is gone, or has become an alias of this one.
    is_vacant: bool,
    tombstones: HashSet<i64>,
    problems: Tally,
}

impl Held {
    fn load(db: &Connection, located: &Located) -> Result<Self> {
        let session = sessions::by_identity(db, &located.identity)?;
        let feeder = session.as_ref().and_then(|session| session.address.as_deref());
        let is_vacant = match feeder.filter(|&address| address != located.address()) {
            None => true,
            Some(address) => {
                located.found.aliases.iter().any(|alias| alias == address)
                    || session.as_ref().is_some_and(|session| session.missing)
                    || sources::find(db, address)?.is_none_or(|feeder| !Path::new(&feeder.transcript).exists())
            }
        };
        Ok(Self {
            source: sources::find(db, &located.address())?.filter(|source| source.identity == located.identity),
            session,
            is_vacant,
            tombstones: sources::tombstones(db, &located.identity)?,
            problems: Tally::load(db, &located.address())?,
        })
    }
}

struct Attempt<'a> {
    core: &'a Core,
    located: &'a Arc<Located>,
    held: Held,
    stamp: i64,
    file: FileState,
    plan: Plan,
}

impl Attempt<'_> {
    fn run(mut self, stop: &AtomicBool) -> Result<Outcome> {
        let (located, plan, earlier_problems) = (self.located, self.plan, std::mem::take(&mut self.held.problems));
        let Held { source, session, tombstones, .. } = &self.held;
        let is_feeder = session.as_ref().is_none_or(|session| session.address.as_deref() == Some(&*located.address()))
            // A session from a bundle has never seen this computer's file, which may be the older one.
            && source.as_ref().is_none_or(|source| source.file_identity.is_some());
        let rebuilds = source.as_ref().is_some_and(|source| source.reader_version != located.source.version());
        let replaced = source.as_ref().is_some_and(|source| source.file_identity != Some(self.file.identity));
        let can_append = is_feeder && !(plan.from_start || rebuilds || replaced);
        let checkpoint = source.as_ref().and_then(|source| source.checkpoint.as_deref()).filter(|_| can_append);
        let mode = match checkpoint {
            Some(_) => Mode::Append,
            None if is_feeder || plan.takes_over => Mode::Full,
            None => Mode::Copy,
        };

        let mut ingest = Ingest {
            store: &self.core.store,
            stop,
            located,
            tombstones,
            commits_early: !rebuilds,
            basis: Basis::of(session.as_ref(), tombstones),
            comparison: Comparison::new(&self.core.store, session.as_ref().map(|session| session.id), mode)?,
            gathered: Gathered::default(),
        };
        if mode == Mode::Append {
            ingest.gathered.problems = earlier_problems;
        }
        let result = located.read(checkpoint, &mut ingest);
        let Ingest { basis, comparison, mut gathered, .. } = ingest;

        let reading = match (gathered.halt.take(), result) {
            (Some(Halt::Failed(failure)), _) => return Err(failure),
            (Some(Halt::Overtaken), _) => return Ok(Outcome::Again(plan)),
            (Some(Halt::Stopped), _) => return Ok(Outcome::Stopped),
            (None, Ok(reading)) => Some(reading),
            (None, Err(error @ (ReadError::Rewritten | ReadError::NeedsFullRead))) if mode == Mode::Append => {
                let rewritten = matches!(error, ReadError::Rewritten);
                return Ok(Outcome::Again(Plan { from_start: true, rewritten, ..plan }));
            }
            (None, Err(error)) => {
                let problem = match error {
                    ReadError::Unreadable(problem) => problem,
                    _ => Problem::new(located.transcript(), Cause::ReadFailed),
                };
                // Such a failure may pass without the file changing.
                self.stamp = if problem.cause == Cause::ReadFailed { STALE } else { self.stamp };
                gathered.problems.add(&problem, None);
                None
            }
        };
        let active_at = reading.as_ref().and_then(|reading| reading.facts.updated_at).or(gathered.latest_message_at);
        if mode == Mode::Copy && active_at > session.as_ref().map(|session| session.updated_at) {
            return Ok(Outcome::Again(Plan { takes_over: true, ..plan }));
        }

        let content = comparison.finish(gathered.problems.total() == 0)?;
        let reading = reading.map(|reading| without_purged(reading, tombstones));
        let ending = Ending {
            source: self.source_row(reading.as_ref()),
            glance: None,
            feeds: mode != Mode::Copy || self.held.is_vacant,
            replaced: replaced || plan.rewritten || !is_feeder,
            rebuilt: rebuilds,
            active_at: active_at.unwrap_or(self.file.modified),
            has_new_messages: gathered.committed_messages || !content.writes.is_empty(),
            reading,
            problems: gathered.problems,
            turn_ends: gathered.turn_ends,
        };
        let (content, responses) = (content.seal()?, gathered.responses);
        Ok(Outcome::Ready(Box::new(Batch {
            located: located.clone(),
            basis,
            content,
            responses,
            ending: Some(ending),
        })))
    }

    fn source_row(&self, reading: Option<&Reading>) -> SourceRow {
        let checkpoint = reading.and_then(|reading| reading.checkpoint.clone());
        SourceRow {
            file_identity: Some(self.file.identity),
            stamp: self.stamp,
            checkpoint,
            ..self.located.unread_source()
        }
    }
}

fn without_purged(mut reading: Reading, tombstones: &HashSet<i64>) -> Reading {
    if !tombstones.is_empty() {
        // A checkpoint may hold a title, so a source that was purged is always read from its start.
        (reading.checkpoint, reading.titles_by_message) = (None, Vec::new());
        drop_purged_title(&mut reading.facts, tombstones);
    }
    reading
}
