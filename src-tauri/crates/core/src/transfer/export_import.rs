//! Stores the conversations of an export. A later export updates them, and an earlier one takes nothing away.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::{Agent, Lifecycle, Problem, TurnEnd};
use threadkeep_sources::Facts;
use threadkeep_sources::imports::{self, ImportSink, Imported};

use crate::api::{ImportReport, ProblemView};
use crate::failure::invalid;
use crate::library::Core;
use crate::ops::bulk;
use crate::pipeline;
use crate::store::changes::ChangeKind;
use crate::store::{Sql, Tx, events, sessions, sources, turns, workspaces};
use crate::sync::{self, Basis, Comparison, Mode, Sealed};

const DETAILS: usize = 20;
const PROGRESS_STEPS: u64 = 1000;

pub fn run(core: &Core, path: &Path, operation_id: &str) -> Result<ImportReport> {
    std::thread::scope(|scope| {
        let mut sink = Importer {
            core,
            operation_id,
            scope,
            waiting: Vec::new(),
            committing: None,
            unstored: HashSet::new(),
            report: super::empty_report(),
            failure: None,
            step: 0,
            agent: Agent::Threadkeep,
        };
        let read = imports::read(path, &mut sink);
        sink.failure.take().map_or(Ok(()), Err)?;
        // What was read before a damaged part is kept.
        sink.flush()?;
        read.map_err(|error| invalid(error.message()))?;
        Ok(sink.report)
    })
}

struct Importer<'scope, 'a> {
    core: &'a Core,
    operation_id: &'a str,
    scope: &'scope Scope<'scope, 'a>,
    /// Small conversations share a transaction.
    waiting: Vec<Prepared>,
    /// The transaction before, which runs while the next is prepared.
    committing: Option<ScopedJoinHandle<'scope, Result<ImportReport>>>,
    /// The identities met since the last flush. An export may hold a conversation twice.
    unstored: HashSet<String>,
    report: ImportReport,
    failure: Option<anyhow::Error>,
    step: u64,
    agent: Agent,
}

struct Prepared {
    agent: Agent,
    identity: String,
    basis: Basis,
    content: Sealed,
    facts: Facts,
    turn_ends: Vec<TurnEnd>,
    is_latest: bool,
}

impl Importer<'_, '_> {
    fn take(
        &mut self,
        Imported { agent, key, mut facts, messages, retracted, partial, mut turn_ends }: Imported,
    ) -> Result<()> {
        let identity = sync::identity(agent, &key);
        if self.unstored.contains(&identity) {
            self.flush()?;
        } else if super::fills_transaction(self.waiting.iter().map(|waiting| &waiting.content)) {
            self.start_commit()?;
        }
        self.unstored.insert(identity.clone());
        let (session, tombstones) = self
            .core
            .store
            .read(|db| Ok((sessions::by_identity(db, &identity)?, sources::tombstones(db, &identity)?)))?;
        facts.updated_at = facts.updated_at.or(messages.iter().filter_map(|message| message.at).max());
        let is_latest =
            session.as_ref().zip(facts.updated_at).is_none_or(|(session, updated_at)| updated_at >= session.updated_at);
        let mut comparison = Comparison::new(
            &self.core.store,
            session.as_ref().map(|session| session.id),
            if is_latest { Mode::Full } else { Mode::Copy },
        )?;
        for message in messages.into_iter().filter(|message| !tombstones.contains(&events::subject(&message.id))) {
            let may_replace = !partial.contains(&message.id);
            comparison.message(message, may_replace)?;
        }
        retracted.iter().try_for_each(|id| comparison.retract(events::subject(id)))?;
        turn_ends.retain(|end| !tombstones.contains(&events::subject(&end.prompt_id)));
        sync::drop_purged_title(&mut facts, &tombstones);
        let (basis, content) = (Basis::of(session.as_ref(), &tombstones), comparison.finish(true)?.seal()?);
        self.agent = agent;
        self.waiting.push(Prepared { agent, identity, basis, content, facts, turn_ends, is_latest });
        Ok(())
    }

    fn start_commit(&mut self) -> Result<()> {
        self.finish_commit()?;
        let (core, waiting) = (self.core, std::mem::take(&mut self.waiting));
        self.committing = Some(self.scope.spawn(move || commit(core, &waiting)));
        Ok(())
    }

    fn finish_commit(&mut self) -> Result<()> {
        if let Some(stored) = self.committing.take().map(pipeline::join).transpose()? {
            self.report.sessions += stored.sessions;
            self.report.added += stored.added;
            self.report.first = self.report.first.take().or(stored.first);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.unstored.clear();
        self.start_commit().and_then(|()| self.finish_commit())
    }
}

fn commit(core: &Core, batch: &[Prepared]) -> Result<ImportReport> {
    core.store.write_in_background(|tx| {
        let mut report = super::empty_report();
        for prepared in batch {
            if let Some(session) = prepared.store(tx)? {
                report.sessions += 1;
                report.added += u32::from(prepared.basis.session_and_revision.is_none());
                if report.first.is_none() {
                    report.first = Some(sessions::get(tx, session)?.target());
                }
            }
        }
        tx.hint_tree().map(|()| report)
    })
}

impl Prepared {
    /// `None` for a conversation that was purged, and has nothing new.
    fn store(&self, tx: &Tx) -> Result<Option<i64>> {
        let Self { agent, identity, basis, content, facts, .. } = self;
        if Basis::load(tx, identity)? != *basis {
            return Ok(None);
        }
        let session = match basis.session_and_revision {
            Some((session, _)) => session,
            None if content.writes.is_empty() => return Ok(None),
            None => {
                let session = sessions::create_canonical(tx, *agent, workspaces::DEFAULT, None)?;
                let lifecycle = if facts.archived { Lifecycle::Archived } else { Lifecycle::Active };
                tx.run(
                    "UPDATE sessions SET identity = ?, lifecycle = ?, pinned = ?, created_at = coalesce(?, created_at) WHERE id = ?",
                    params![identity, lifecycle.name(), facts.pinned, facts.created_at.or(facts.updated_at).map(sessions::plausible_time), session],
                )?;
                session
            }
        };
        content.write(tx, session)?;
        turns::record_changed(tx, session, self.turn_ends.iter(), self.is_latest)?;
        if self.is_latest {
            let sql =
                "UPDATE sessions SET model = coalesce(?, model), updated_at = coalesce(?, updated_at) WHERE id = ?";
            tx.run(sql, params![facts.model, facts.updated_at.map(sessions::plausible_time), session])?;
            sync::take_title(tx, &sessions::get(tx, session)?, facts, false)?;
        }
        if basis.session_and_revision.is_some() && !content.writes.is_empty() {
            tx.hint(ChangeKind::History, session, None)?;
        }
        Ok(Some(session))
    }
}

impl ImportSink for Importer<'_, '_> {
    fn conversation(&mut self, conversation: Imported) -> ControlFlow<()> {
        self.failure = self.take(conversation).err();
        if self.failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn problem(&mut self, Problem { path, line, cause }: Problem) {
        self.report.problems += 1;
        if self.report.details.len() < DETAILS {
            let (path, description) = (path.to_string_lossy().into_owned(), cause.describe().to_owned());
            let lines = line.into_iter().collect();
            self.report.details.push(ProblemView {
                agent: self.agent,
                path,
                cause,
                description,
                count: 1,
                lines,
                target: None,
            });
        }
    }

    fn progress(&mut self, done_bytes: u64, total_bytes: u64) {
        let step = (done_bytes.min(total_bytes) * PROGRESS_STEPS / total_bytes.max(1)) / 10 * 10;
        if std::mem::replace(&mut self.step, step) != step {
            bulk::report_progress(self.core, self.operation_id, step as usize, PROGRESS_STEPS as usize);
        }
    }
}
