//! Archive, restore, delete and pin. None of them touches an agent's files, except that a session whose files we
//! removed gets them back as it leaves the trash.

use anyhow::{Result, bail, ensure};
use threadkeep_model::api::{Action, BulkReport, Mutation, PinSession, TargetParams};
use threadkeep_model::{ErrorCode, Lifecycle, Target};

use super::resolve::{self, Resolved};
use super::summary;
use crate::Client;
use crate::failure::{Blame, classify, invalid};
use crate::handback::finish_pending;
use crate::library::Core;
use crate::store::Tx;
use crate::store::facets::{self, Facet};
use crate::store::steps::Operation;

pub fn archive_session(client: &Client, params: TargetParams) -> Result<Mutation> {
    arrange_one(client, &params.target, Action::Archive)
}

pub fn restore_session(client: &Client, params: TargetParams) -> Result<Mutation> {
    arrange_one(client, &params.target, Action::Restore)
}

pub fn delete_session(client: &Client, params: TargetParams) -> Result<Mutation> {
    arrange_one(client, &params.target, Action::Delete)
}

pub fn pin_session(client: &Client, params: PinSession) -> Result<Mutation> {
    arrange_one(client, &params.target, if params.pinned { Action::Pin } else { Action::Unpin })
}

/// One transaction. A session that is already as asked is neither a change nor a failure.
pub fn arrange_all(core: &Core, operation: &Operation, sessions: &[Resolved]) -> Result<BulkReport> {
    sessions.iter().for_each(|session| stop_reply_for(core, operation, session));
    core.store
        .write(|tx| {
            let mut report = BulkReport { operation_id: operation.id.clone(), changed: 0, failures: Vec::new() };
            for resolved in sessions {
                match arrange(tx, operation, resolved) {
                    Ok(changed) => report.changed += u32::from(changed),
                    Err(failure) if failure.is::<ErrorCode>() => {
                        report.failures.push(summary::failure(resolved, classify(failure)))
                    }
                    Err(failure) => return Err(failure),
                }
            }
            Ok(report)
        })
        .and_then(|report| finish_pending(core).map(|()| report))
}

fn arrange_one(Client { core, interface }: &Client, target: &Target, action: Action) -> Result<Mutation> {
    let operation = Operation::new(*interface, action);
    resolve::on(core, target, |resolved| {
        stop_reply_for(core, &operation, resolved);
        core.store
            .write(|tx| {
                let changed = arrange(tx, &operation, resolved)?;
                ensure!(
                    changed || action != Action::Restore,
                    ErrorCode::TargetChanged.because("It is already active.")
                );
                summary::mutation(tx, resolved.id, &operation.id)
            })
            .and_then(|mutation| finish_pending(core).map(|()| mutation))
    })
    .during(&operation.id)
}

fn stop_reply_for(core: &Core, operation: &Operation, session: &Resolved) {
    if matches!(operation.action, Action::Archive | Action::Delete) {
        crate::ai::stop_reply(core, session.id);
    }
}

fn arrange(tx: &Tx, operation: &Operation, resolved: &Resolved) -> Result<bool> {
    let facet = match operation.action {
        Action::Archive => Facet::Lifecycle(Lifecycle::Archived),
        Action::Restore => Facet::Lifecycle(Lifecycle::Active),
        Action::Delete => Facet::Lifecycle(Lifecycle::Trashed),
        Action::Pin => Facet::Pinned(true),
        Action::Unpin => Facet::Pinned(false),
        Action::Move | Action::Rename | Action::Relink | Action::Purge => {
            bail!(invalid("That action cannot be applied this way."))
        }
    };
    let session = resolved.current(tx)?;
    let changes = facets::current(&session, &facet).facet != facet;
    if changes {
        operation.set(tx, &session, facet)?;
    }
    Ok(changes)
}
