//! Everything that goes back to an agent. Apart from titles, each is an action that the user asked for by name.

pub mod continuing;
pub mod delivery;
pub mod relink;
pub mod removal;
pub mod restoring;
pub mod suggestions;

use anyhow::Result;
use threadkeep_model::{Agent, ErrorCode};
use threadkeep_sources::handback::{self, Handback};

use crate::library::Core;
use crate::ops::resolve::Resolved;
use crate::store::journal::{self, Entry, FileWork};
use crate::sync::Located;

/// Records the work, does it, and strikes it off. After a crash, recovery does the same work again.
fn journalled<T>(core: &Core, operation_id: &str, work: FileWork, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let _lease = lease(core)?;
    core.store.write(|tx| journal::put(tx, operation_id, &Entry::Files(work)))?;
    fail::fail_point!("files.journalled");
    let outcome = run();
    core.store.write(|tx| journal::remove(tx, operation_id))?;
    outcome
}

/// Finishes all work on agents' files that the journal holds. Work that is refused now is given up, not left to
/// happen at some later start.
pub fn finish_pending(core: &Core) -> Result<()> {
    let pending = || -> Result<Vec<_>> {
        let file_work =
            |(operation, entry)| if let Entry::Files(work) = entry { Some((operation, work)) } else { None };
        Ok(core.store.read(journal::pending)?.into_iter().filter_map(file_work).collect())
    };
    if pending()?.is_empty() {
        return Ok(());
    }
    // The process that began the work may be alive and at it.
    let _lease = lease(core)?;
    for (operation, work) in pending()? {
        let outcome = match &work {
            FileWork::PutBack { session } => restoring::restore(core, *session),
            FileWork::Remove { session, files } => removal::remove(core, *session, files),
            FileWork::Rename(renames) => relink::rename(core, renames),
            FileWork::Continue { operation } => continuing::write(core, operation).map(drop),
        };
        if let Err(failure) = outcome {
            tracing::error!("work on an agent's files could not be finished: {failure:#}");
        }
        core.store.write(|tx| journal::remove(tx, &operation))?;
    }
    Ok(())
}

fn lease(core: &Core) -> Result<crate::locks::Lease> {
    Ok(crate::locks::Lease::wait(&core.folder.lock("agent-files"))?)
}

fn of_agent(agent: Agent) -> Result<&'static dyn Handback> {
    Ok(handback::of(agent).ok_or(ErrorCode::Unsupported.because("That is not an agent that takes conversations."))?)
}

/// The session's files, as they are in its agent now.
fn in_agent(session: &Resolved) -> Result<(&'static dyn Handback, &Located)> {
    let why = match session.address {
        None => "This conversation is only in Threadkeep. Use “Continue in…” to hand it to an agent.",
        Some(_) => "The agent no longer has this conversation. Put it back, or use “Continue in…”.",
    };
    let located = session.source().ok_or(ErrorCode::Unsupported.because(why))?;
    Ok((of_agent(session.agent)?, located))
}
