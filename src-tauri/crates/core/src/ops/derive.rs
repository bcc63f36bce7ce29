//! Fork and copy. The child and its receipt are one transaction, so a retry can never make a second child.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::api::{CopySession, ForkSession, Mutation, Relation};
use threadkeep_model::{ErrorCode, Target};

use super::{resolve, summary, turns};
use crate::Client;
use crate::failure::{Blame, invalid};
use crate::library::Core;
use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;
use crate::store::sessions::{self, MAX_NESTING, Session};
use crate::store::sharing::{self, Extent};
use crate::store::{self, Sql, Tx, projection, steps, titles};

pub fn fork_session(client: &Client, params: ForkSession) -> Result<Mutation> {
    derive(&client.core, &params.target, Some(&params.turn_id), steps::validate_id(&params.operation_id)?)
}

pub fn copy_session(client: &Client, params: CopySession) -> Result<Mutation> {
    derive(&client.core, &params.target, None, steps::validate_id(&params.operation_id)?)
}

fn derive(core: &Core, target: &Target, turn_id: Option<&str>, operation_id: &str) -> Result<Mutation> {
    resolve::on(core, target, |resolved| {
        fail::fail_point!("derive.resolved");
        let mutation = core.store.write(|tx| {
            if let Some(child) = receipt(tx, operation_id, resolved, turn_id)? {
                return Ok(summary::mutation_of(&child, operation_id));
            }
            let source = resolved.current(tx)?;
            let child = match turn_id {
                Some(turn_id) => publish(tx, &source, Relation::Fork, boundary(tx, &source, turn_id)?, source.id, 0)?,
                None => publish(tx, &source, Relation::Copy, Extent::Everything, source.id, 0)?,
            };
            fail::fail_point!("derive.child_written");
            let mutation = summary::mutation(tx, child, operation_id)?;
            let row = params![operation_id, source.key, turn_id, mutation.target_key];
            tx.run("INSERT INTO receipts VALUES (?, ?, ?, ?)", row)?;
            tx.hint_tree()?;
            fail::fail_point!("derive.receipt_written");
            Ok(mutation)
        })?;
        fail::fail_point!("derive.committed");
        Ok(mutation)
    })
    .during(operation_id)
}

fn receipt(tx: &Tx, operation_id: &str, source: &Session, turn_id: Option<&str>) -> Result<Option<Session>> {
    let sql = "SELECT source_key, turn_id, child_key FROM receipts WHERE operation = ?";
    let receipt = tx.first::<(String, Option<String>, String)>(sql, [operation_id], |row| row.try_into())?;
    let Some((source_key, turn, child_key)) = receipt else { return Ok(None) };
    let is_retry = source_key == source.key && turn.as_deref() == turn_id;
    ensure!(is_retry, invalid("That operation id was already used for another fork or copy."));
    let purged = ErrorCode::TargetNotFound.because("What that operation made has been purged.");
    Ok(Some(sessions::by_key(tx, &child_key)?.ok_or(purged)?))
}

fn boundary(tx: &Tx, source: &Session, turn_id: &str) -> Result<Extent> {
    let messages = Messages::now(tx, source.id);
    let turn = store::turns::verify(&messages, &turns::find(&messages, turn_id)?)?;
    Ok(Extent::UpTo(turn.boundary.map_err(|reason| ErrorCode::InvalidBoundary.because(reason))?))
}

/// Makes the child with subagents of its own, so that purging the source takes nothing from it.
fn publish(tx: &Tx, source: &Session, relation: Relation, extent: Extent, parent: i64, depth: usize) -> Result<i64> {
    let child = sessions::create_canonical(tx, source.agent, source.workspace, source.project.as_deref())?;
    let call = source.parent_call.as_ref().filter(|_| relation == Relation::Subagent);
    tx.run(
        "UPDATE sessions SET relation = ?, parent = ?, parent_call = ?, model = ? WHERE id = ?",
        params![relation.name(), parent, call, source.model, child],
    )?;
    sharing::share(tx, source.id, child, extent)?;
    projection::project_messages(tx, child)?;
    if !source.title.is_empty() {
        titles::append(tx, child, &source.title, source.title_origin)?;
    }

    let mut subagents = if depth < MAX_NESTING { sessions::subagents(tx, source.id)? } else { Vec::new() };
    subagents.retain(|subagent| subagent.id != child);
    if extent != Extent::Everything && !subagents.is_empty() {
        let calls = calls(tx, child)?;
        subagents.retain(|subagent| subagent.parent_call.as_ref().is_some_and(|call| calls.contains(call)));
    }
    for subagent in subagents {
        publish(tx, &subagent, Relation::Subagent, Extent::Everything, child, depth + 1)?;
    }
    Ok(child)
}

fn calls(tx: &Tx, session: i64) -> Result<HashSet<String>> {
    let (mut blocks, mut calls) = (BlockReader::new(tx), HashSet::new());
    for row in Messages::now(tx, session).all()? {
        calls.extend(blocks.body(row.place)?.message.parts.into_iter().filter_map(|part| part.call_id));
    }
    Ok(calls)
}
