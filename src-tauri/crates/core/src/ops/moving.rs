//! Moving sessions between and within workspaces. The first move of a linked session adopts it, through the journal.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::ErrorCode;
use threadkeep_model::api::{Action, BulkReport, Destination, MoveSession, Mutation, Neighbour};

use super::resolve::{self, Resolved};
use super::summary;
use crate::Client;
use crate::failure::{Blame, invalid};
use crate::ids;
use crate::library::Core;
use crate::store::facets::Facet;
use crate::store::journal::{self, Adoption, Entry, Mover, Spot};
use crate::store::steps::{self, Operation};
use crate::store::{Sql, Tx, sessions, workspaces};

pub fn move_session(Client { core, interface }: &Client, params: MoveSession) -> Result<Mutation> {
    let operation = Operation::new(*interface, Action::Move);
    resolve::on(core, &params.target, |resolved| {
        let report = move_all(core, &operation, std::slice::from_ref(resolved), &params.destination)?;
        report.failures.into_iter().try_for_each(|failure| Err(failure.error))?;
        core.store.read(|db| summary::mutation(db, resolved.id, &operation.id))
    })
    .during(&operation.id)
}

/// The sessions keep the order given, where the destination names a place.
pub fn move_all(core: &Core, operation: &Operation, sessions: &[Resolved], to: &Destination) -> Result<BulkReport> {
    let workspace = core.store.read(|db| workspaces::resolve(db, &to.workspace_id))?;
    let mover = |resolved: &Resolved| Mover {
        session: resolved.id,
        reserved_id: ids::random_hex(),
        placement_mark: resolved.placement_mark,
        file_generation: resolved.file_generation,
    };
    let adoption = Adoption {
        operation: operation.clone(),
        content_ready: false,
        sessions: sessions.iter().map(mover).collect(),
        workspace,
        spot: spot(core, workspace, to, sessions)?,
    };
    if sessions.iter().all(|session| session.canonical_id.is_some()) {
        core.store.write(|tx| commit(tx, &adoption))?;
    } else {
        core.store.write(|tx| journal::put(tx, &operation.id, &Entry::Adoption(adoption.clone())))?;
        fail::fail_point!("adoption.prepared");
        if let Err(failure) = finish_adoption(core, adoption) {
            // The caller is told that it failed, so it must not happen at the next start.
            core.store.write(|tx| journal::remove(tx, &operation.id))?;
            return Err(failure);
        }
    }

    // Read back, because a process that was starting up may have finished the journal entry for us.
    let moved = core.store.read(|db| {
        steps::by_operation(db, &operation.id)?.map_or(Ok(Vec::new()), |step| steps::changes(db, step.id))
    })?;
    let moved: HashSet<_> = moved.iter().map(|change| change.session).collect();
    let left = sessions.iter().filter(|session| !moved.contains(&session.id));
    let failures = left.map(|session| summary::failure(session, ErrorCode::TargetChanged.into())).collect();
    Ok(BulkReport { operation_id: operation.id.clone(), changed: moved.len() as u32, failures })
}

pub fn finish_adoption(core: &Core, mut adoption: Adoption) -> Result<()> {
    let operation = adoption.operation.id.clone();
    if !adoption.content_ready {
        for mover in &adoption.sessions {
            resolve::resolve_if_there(core, mover.session)?;
        }
        adoption.content_ready = true;
        let entry = Entry::Adoption(adoption.clone());
        core.store.write(|tx| {
            if journal::contains(tx, &operation)? { journal::put(tx, &operation, &entry) } else { Ok(()) }
        })?;
        fail::fail_point!("adoption.content_ready");
    }
    core.store.write(|tx| {
        if journal::remove(tx, &operation)? {
            commit(tx, &adoption)?;
        }
        fail::fail_point!("adoption.committing");
        Ok(())
    })?;
    fail::fail_point!("adoption.committed");
    Ok(())
}

fn spot(core: &Core, workspace: i64, to: &Destination, moving: &[Resolved]) -> Result<Spot> {
    let neighbour = match &to.before {
        None => return Ok(if to.last == Some(true) { Spot::Last } else { Spot::ByActivity }),
        Some(Neighbour::Target(target)) => sessions::Session::clone(&*resolve::resolve(core, target)?),
        Some(Neighbour::TargetKey(key)) => {
            core.store.read(|db| sessions::by_key(db, key))?.ok_or(ErrorCode::TargetNotFound)?
        }
    };
    ensure!(neighbour.workspace == workspace, invalid("The session to go before is in another workspace."));
    ensure!(moving.iter().all(|session| session.id != neighbour.id), invalid("A session cannot go before itself."));
    Ok(Spot::Before(neighbour.id))
}

fn commit(tx: &Tx, Adoption { operation, sessions: movers, workspace, spot, .. }: &Adoption) -> Result<()> {
    if !workspaces::exists(tx, *workspace)? {
        return Ok(());
    }
    let lowest = make_room(tx, *workspace, *spot, movers)?;
    for (above_lowest, mover) in (0..).zip(movers.iter().rev()) {
        let Some(session) = sessions::find(tx, mover.session)? else { continue };
        let is_same_file = session.canonical_id.is_some() || session.file_generation == mover.file_generation;
        if is_same_file && session.placement_mark == mover.placement_mark {
            let sql = "UPDATE sessions SET canonical_id = ? WHERE id = ? AND canonical_id IS NULL";
            tx.run(sql, params![mover.reserved_id, session.id])?;
            let position = lowest.map(|lowest| lowest + above_lowest);
            operation.set(tx, &session, Facet::Placement { workspace: *workspace, position })?;
        }
    }
    Ok(())
}

/// Frees one rank per mover, and returns the lowest. Higher ranks come first in a list.
fn make_room(tx: &Tx, workspace: i64, spot: Spot, movers: &[Mover]) -> Result<Option<i64>> {
    let count = movers.len() as i64;
    let neighbour = match spot {
        Spot::ByActivity => return Ok(None),
        Spot::Last => {
            let lowest: Option<i64> =
                tx.value("SELECT min(rank) FROM sessions WHERE listed AND workspace = ?", [workspace])?;
            return Ok(lowest.map(|lowest| lowest - count));
        }
        Spot::Before(neighbour) => sessions::find(tx, neighbour)?,
    };
    let Some(neighbour) = neighbour else { return Ok(None) };
    let above: Vec<(i64, i64)> = tx.all(
        "SELECT id, rank FROM sessions WHERE listed AND workspace = ? AND (rank, id) > (?, ?) ORDER BY rank, id",
        [workspace, neighbour.rank, neighbour.id],
        |row| row.try_into(),
    )?;
    let moving: HashSet<_> = movers.iter().map(|mover| mover.session).collect();
    let staying = above.into_iter().filter(|(session, _)| !moving.contains(session));
    for ((session, _), free) in staying.zip(neighbour.rank + count + 1..).take_while(|&((_, rank), free)| rank < free) {
        tx.run("UPDATE sessions SET position = ? WHERE id = ?", [free, session])?;
    }
    Ok(Some(neighbour.rank + 1))
}
