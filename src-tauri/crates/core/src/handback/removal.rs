//! "Also remove from the agent": exactly a trashed session's own files, and only those that the vault holds.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use threadkeep_model::{ErrorCode, Lifecycle};
use threadkeep_sources::handback::files;

use super::restoring;
use crate::api::{BulkReport, FilePlan, SelectionParams};
use crate::failure::{Blame, classify, invalid};
use crate::keeping::vault::{self, Care};
use crate::library::Core;
use crate::ops::resolve::{self, Resolved};
use crate::ops::{bulk, summary};
use crate::store::journal::FileWork;
use crate::store::sessions::{self, MAX_NESTING};
use crate::store::{Sql, sources};
use crate::{Client, ids};

pub fn preview_removal(Client { core, .. }: &Client, params: SelectionParams) -> Result<FilePlan> {
    let (sessions, failures) = bulk::resolve_all(core, &params.selection, |_, _| {})?;
    let mut plan = FilePlan { files: Vec::new(), failures };
    for session in sessions.iter().filter(|session| session.source().is_some()) {
        match removable(core, session, &mut |_| Ok(()), 0) {
            Ok(files) => plan.files.extend(files.iter().map(|path| path.to_string_lossy().into_owned())),
            Err(failure) => plan.failures.push(summary::failure(session, classify(failure))),
        }
    }
    Ok(plan)
}

pub fn remove_from_agent(Client { core, .. }: &Client, params: SelectionParams) -> Result<BulkReport> {
    let operation_id = ids::operation_id("remove");
    let (sessions, failures) = bulk::select(core, &params.selection, &operation_id).during(&operation_id)?;
    let mut report = BulkReport { operation_id, changed: 0, failures };
    for session in sessions.iter().filter(|session| session.source().is_some()) {
        match remove_one(core, session, &report.operation_id) {
            Ok(()) => report.changed += 1,
            Err(failure) => report.failures.push(summary::failure(session, classify(failure))),
        }
    }
    Ok(report)
}

fn remove_one(core: &Core, session: &Resolved, operation_id: &str) -> Result<()> {
    ensure!(session.lifecycle == Lifecycle::Trashed, invalid("Move the conversation to the trash first."));
    ensure!(session.subagent_parent().is_none(), invalid("A subagent's files go with its parent's."));
    let mut keep = |session: &Resolved| {
        let barred = "Its file also holds purged text, so it cannot be kept for undoing this.";
        ensure!(vault::keep(core, session, Care::Verified)?, ErrorCode::Unsupported.because(barred));
        Ok(())
    };
    let files = removable(core, session, &mut keep, 0)?;
    let work = FileWork::Remove { session: session.id, files: files.clone() };
    super::journalled(core, operation_id, work, || remove(core, session.id, &files))
}

/// Of the session and its subagents, with the session's transcript last.
fn removable(
    core: &Core,
    session: &Resolved,
    visit: &mut dyn FnMut(&Resolved) -> Result<()>,
    depth: usize,
) -> Result<Vec<PathBuf>> {
    let (handback, located) = super::in_agent(session)?;
    let mut own = handback.removable_files(&located.scope, &located.found, &core.environment)?;
    visit(session)?;
    let mut files = Vec::new();
    for subagent in core.store.read(|db| sessions::subagents(db, session.id))?.iter().filter(|_| depth < MAX_NESTING) {
        let subagent = resolve::resolve_known(core, subagent.id)?;
        if subagent.source().is_some_and(|located| !own.iter().any(|path| path == located.transcript())) {
            files.extend(removable(core, &subagent, visit, depth + 1)?);
        }
    }
    own.sort_by_key(|path| path == located.transcript());
    files.append(&mut own);
    Ok(files)
}

/// All of the files go, or those that went are put back.
pub fn remove(core: &Core, session: i64, files: &[PathBuf]) -> Result<()> {
    let (stored, source) = core.store.read(|db| {
        let stored = sessions::get(db, session)?;
        let source = sources::find(db, stored.address.as_deref().unwrap_or_default())?;
        Ok((stored, source))
    })?;
    let root = source.and_then(|source| core.catalog.root_named(&source.root)).ok_or(ErrorCode::TargetChanged)?;
    let attempt = || {
        let sql = "UPDATE sessions SET removed_from_agent = 1 WHERE id = ? AND lifecycle = 'trashed'";
        ensure!(core.store.write(|tx| tx.run(sql, [stored.id]))? > 0, ErrorCode::TargetChanged);
        files.iter().try_for_each(|path| {
            // The agent may have written to it since it was kept.
            ensure!(!path.exists() || vault::holds(core, stored.id, path)?, ErrorCode::TargetChanged);
            Ok(files::remove(&root.scope(), path)?)
        })
    };
    let removed = attempt();
    if removed.is_err() {
        restoring::restore(core, session)?;
    }
    root.scan(core).and(removed)
}
