//! Undo and redo. A session is only changed back if nothing has touched that facet of it since.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use threadkeep_model::api::{Action, Failure, NoParams, UndoParams, UndoReport, UndoState, UndoStep};
use threadkeep_model::{Error, ErrorCode};

use super::{resolve, summary, titles};
use crate::failure::{Blame, classify};
use crate::library::Core;
use crate::store::facets::{self, Facet, Marked};
use crate::store::sessions::{self, Session};
use crate::store::steps::{self, Step, StepChange};
use crate::store::{Json, Sql, Tx, workspaces};
use crate::{Client, handback};

pub fn undo(client: &Client, params: UndoParams) -> Result<UndoReport> {
    reverse(client, params, false)
}

pub fn redo(client: &Client, params: UndoParams) -> Result<UndoReport> {
    reverse(client, params, true)
}

pub fn undo_state(Client { core, interface }: &Client, _: NoParams) -> Result<UndoState> {
    let shown = |step: Step| UndoStep { operation_id: step.operation, action: step.action, sessions: step.sessions };
    core.store.read(|db| {
        let next = |undone| Ok::<_, anyhow::Error>(steps::next(db, *interface, undone)?.map(shown));
        Ok(UndoState { undo: next(false)?, redo: next(true)? })
    })
}

/// One session's way from one value to the other.
struct Turnaround {
    session: i64,
    from: Marked,
    to: Marked,
}

fn reverse(Client { core, interface }: &Client, params: UndoParams, is_redo: bool) -> Result<UndoReport> {
    let nothing = || {
        if is_redo {
            ErrorCode::NothingToUndo.because("There is nothing to redo.")
        } else {
            ErrorCode::NothingToUndo.into()
        }
    };
    let pick = |db: &Connection, operation: Option<&str>| -> Result<Step> {
        let step = match operation {
            Some(operation) => steps::by_operation(db, operation)?,
            None => steps::next(db, *interface, is_redo)?,
        };
        Ok(step.filter(|step| step.undone == is_redo && step.sessions > 0).ok_or_else(nothing)?)
    };
    let step = core.store.read(|db| pick(db, params.operation_id.as_deref()))?;
    let sql = "SELECT relink FROM steps WHERE id = ? AND relink NOT NULL";
    if let Some(Json(relink)) = core.store.read(|db| db.maybe(sql, [step.id]))? {
        return handback::relink::reverse(core, &step, relink, is_redo).during(&step.operation);
    }
    let turn = |StepChange { session, before, after }| match is_redo {
        true => Turnaround { session, from: before, to: after },
        false => Turnaround { session, from: after, to: before },
    };
    let changes: Vec<_> = core.store.read(|db| steps::changes(db, step.id))?.into_iter().map(turn).collect();

    let run = || {
        let mut failures = Vec::new();
        if step.action == Action::Rename {
            // Each title may need its agent's lock, and so its own transaction. A repeat skips what is done.
            for change in &changes {
                failures.extend(reverse_title(core, change, &step.operation)?);
            }
        }
        core.store.write(|tx| {
            pick(tx, Some(&step.operation))?;
            for change in changes.iter().filter(|_| step.action != Action::Rename) {
                failures.extend(reverse_arrangement(tx, change, &step.operation)?);
            }
            let is_overtaken = |failure: &Failure| {
                matches!(failure.error.session_code, ErrorCode::TargetChanged | ErrorCode::TitleConflict)
            };
            match failures.len() == changes.len() {
                false => steps::mark_undone(tx, step.id, !is_redo),
                true if failures.iter().all(is_overtaken) => steps::withdraw(tx, step.id),
                true => Ok(()),
            }
        })?;
        handback::finish_pending(core)?;
        let changed = (changes.len() - failures.len()) as u32;
        ensure!(changed > 0, failures.first().map_or_else(nothing, |failure| failure.error.clone()));
        Ok(UndoReport { operation_id: step.operation.clone(), action: step.action, changed, failures })
    };
    run().during(&step.operation)
}

fn overtaken(code: ErrorCode) -> Error {
    Error { retryable: false, ..code.because("It was changed again since, so it was left as it is.") }
}

fn has_mark(session: &Session, marked: &Marked) -> bool {
    facets::current(session, &marked.facet).mark == marked.mark
}

fn reverse_arrangement(
    tx: &Tx,
    Turnaround { session, from, to }: &Turnaround,
    operation: &str,
) -> Result<Option<Failure>> {
    let session = sessions::get(tx, *session)?;
    if matches!(to.facet, Facet::Placement { workspace, .. } if !workspaces::exists(tx, workspace)?) {
        return Ok(Some(summary::failure(
            &session,
            ErrorCode::TargetChanged.because("That workspace no longer exists."),
        )));
    }
    if !has_mark(&session, from) {
        return Ok(Some(summary::failure(&session, overtaken(ErrorCode::TargetChanged))));
    }
    facets::set(tx, session.id, to, Some(operation)).map(|()| None)
}

fn reverse_title(
    core: &Core,
    Turnaround { session, from, to }: &Turnaround,
    operation: &str,
) -> Result<Option<Failure>> {
    let resolved = resolve::resolve_known(core, *session)?;
    let reversed = titles::with_authority(core, &resolved, |tx, authority| {
        if let Facet::Title { text, origin } = &to.facet
            && !has_mark(&authority.session, to)
        {
            ensure!(has_mark(&authority.session, from), overtaken(ErrorCode::TitleConflict));
            let facet = Facet::Title { text: authority.save_in_source(tx, text)?, origin: *origin };
            facets::set(tx, *session, &Marked { facet, mark: to.mark }, Some(operation))?;
        }
        Ok(())
    });
    Ok(reversed.err().map(|failure| summary::failure(&resolved, classify(failure))))
}
