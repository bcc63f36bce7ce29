//! One action on a selection, or on all that a filter or search finds.

use std::collections::HashSet;

use anyhow::{Result, bail};
use threadkeep_model::api::*;
use threadkeep_model::{Lifecycle, Target};

use super::resolve::{self, Resolved};
use super::{arrange, moving, purge, search};
use crate::Client;
use crate::bus::Notice;
use crate::failure::{Blame, classify, invalid};
use crate::library::Core;
use crate::pipeline;
use crate::search::indexer;
use crate::store::listing::Criteria;
use crate::store::sessions::{self, Session};
use crate::store::steps::Operation;

const PROGRESS_REPORTS: usize = 50;
const RESOLVED_TOGETHER: usize = 32;

pub fn bulk(Client { core, interface }: &Client, params: BulkParams) -> Result<BulkReport> {
    let operation = core.store.read(|db| Operation::named(db, *interface, params.action, params.operation_id))?;
    let run = || {
        let (sessions, mut failures) = select(core, &params.selection, &operation.id)?;
        let mut report = match (params.action, &params.destination) {
            (Action::Rename, _) => bail!(invalid("Sessions are renamed one at a time.")),
            (Action::Move, None) => bail!(invalid("A move needs a destination.")),
            (Action::Move, Some(destination)) => moving::move_all(core, &operation, &sessions, destination)?,
            (Action::Purge, _) => purge::purge_all(core, &operation.id, &sessions)?,
            _ => arrange::arrange_all(core, &operation, &sessions)?,
        };
        report.failures.append(&mut failures);
        Ok(report)
    };
    run().during(&operation.id)
}

/// Resolves each selected session once, reporting progress, and the ones that could not be resolved.
pub fn select(core: &Core, selection: &Selection, operation_id: &str) -> Result<(Vec<Resolved>, Vec<Failure>)> {
    resolve_all(core, selection, |done, total| report_step(core, operation_id, done, total))
}

pub fn resolve_all(
    core: &Core,
    selection: &Selection,
    on_progress: impl Fn(usize, usize),
) -> Result<(Vec<Resolved>, Vec<Failure>)> {
    let targets = match (&selection.targets, &selection.filter, &selection.changed_by) {
        (None, None, Some(operation)) if selection.query.is_none() => {
            let clause = "id IN (SELECT session FROM step_changes JOIN steps ON steps.id = step WHERE operation = ?)";
            core.store.read(|db| sessions::select(db, clause, [operation]))?.iter().map(Session::target).collect()
        }
        (Some(targets), None, None) if selection.query.is_none() => targets.clone(),
        (None, Some(filter), None) => matching(core, filter, selection)?,
        _ => bail!(invalid("A selection has either targets, a filter with an optional query, or changedBy.")),
    };
    let mut taken: HashSet<String> = selection.except.iter().flatten().cloned().collect();
    let (mut sessions, mut failures, total) = (Vec::new(), Vec::new(), targets.len());
    let resolve_some = |some: &[Target]| -> Vec<_> {
        some.iter().map(|target| resolve::resolve(core, target).map_err(|failure| (target.clone(), failure))).collect()
    };
    let mut done = 0;
    pipeline::in_order(targets.chunks(RESOLVED_TOGETHER), resolve_some, |outcomes| {
        for outcome in outcomes {
            match outcome {
                Ok(resolved) => sessions.extend(taken.insert(resolved.key.clone()).then_some(resolved)),
                Err((target, failure)) => {
                    failures.push(Failure { title: None, target: Some(target), error: classify(failure) });
                }
            }
            done += 1;
            on_progress(done, total);
        }
        Ok(())
    })?;
    Ok((sessions, failures))
}

/// Like [`report_progress`], for steps that are too quick to report each one.
pub fn report_step(core: &Core, operation_id: &str, done: usize, total: usize) {
    if done.is_multiple_of(total.div_ceil(PROGRESS_REPORTS).max(1)) || done == total {
        report_progress(core, operation_id, done, total);
    }
}

pub fn report_progress(core: &Core, operation_id: &str, done: usize, total: usize) {
    let progress = Progress { done: done as u32, total: total as u32 };
    let hint = Hint::OperationProgress(OperationProgress { operation_id: operation_id.to_owned(), progress });
    core.bus.send(Notice::Passing(hint));
}

fn matching(core: &Core, filter: &SessionFilter, selection: &Selection) -> Result<Vec<Target>> {
    let Some(query) = &selection.query else {
        let sessions = core.store.read(|db| {
            Criteria::new(db, filter, &[Lifecycle::Active])?.page(db, SessionOrder::Arranged, None, 0, u32::MAX)
        })?;
        return Ok(sessions.iter().map(|session| session.target()).collect());
    };
    // "All results" must not depend on how far indexing happens to be.
    if indexer::backlog(core)?.is_some() {
        indexer::catch_up(core)?;
    }
    let found = search::find_all(core, query, &selection.options, filter)?;
    let except: HashSet<_> = selection.except.iter().flatten().collect();
    let kept = found.iter().filter(|found| found.representative.listed && !except.contains(&found.session.key));
    Ok(kept.map(|found| found.representative.target()).collect())
}
