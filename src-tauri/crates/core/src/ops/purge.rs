//! Removing a session's text from every file of ours, for good.

use anyhow::{Result, ensure};
use rusqlite::params;
use threadkeep_model::api::{Action, BulkReport, Mutation, TargetParams};
use threadkeep_model::{Error, ErrorCode, Lifecycle};

use super::resolve::{self, Resolved};
use super::summary;
use crate::failure::{Blame, classify};
use crate::keeping::vault;
use crate::library::Core;
use crate::search::indexer;
use crate::store::changes::ChangeKind;
use crate::store::events::SESSION_TITLE;
use crate::store::journal::{self, Entry, Purged};
use crate::store::sessions::{self, Session};
use crate::store::titles::{self, TitlePayload};
use crate::store::{Json, Sql, Tx, blocks, usage};
use crate::{Client, backup, ids, sync};

pub fn purge_session(Client { core, .. }: &Client, params: TargetParams) -> Result<Mutation> {
    let operation_id = ids::operation_id(Action::Purge.name());
    resolve::on(core, &params.target, |resolved| {
        let report = purge_all(core, &operation_id, std::slice::from_ref(resolved))?;
        report.failures.into_iter().try_for_each(|failure| Err(failure.error))?;
        let lifecycle_generation = (resolved.lifecycle_generation + 1).to_string();
        Ok(Mutation {
            lifecycle_generation,
            title: None,
            title_version: None,
            ..summary::mutation_of(resolved, &operation_id)
        })
    })
    .during(&operation_id)
}

pub fn purge_all(core: &Core, operation_id: &str, targets: &[Resolved]) -> Result<BulkReport> {
    backup::ensure_purgeable(&core.folder)?;
    // A subagent or twin that is not read yet would bring the text back later.
    sync::read_all(core)?;
    let mut report = BulkReport { operation_id: operation_id.to_owned(), changed: 0, failures: Vec::new() };
    let mut erased = Vec::new();
    core.store.write(|tx| {
        for resolved in targets {
            if is_among(&erased, resolved.id) {
                continue;
            }
            match purgeable(tx, resolved) {
                Ok(session) => {
                    erase_with_dependants(tx, session, operation_id, &mut erased)?;
                    report.changed += 1;
                }
                Err(failure) if failure.is::<ErrorCode>() || failure.is::<Error>() => {
                    report.failures.push(summary::failure(resolved, classify(failure)));
                }
                Err(failure) => return Err(failure),
            }
        }
        fail::fail_point!("purge.erasing");
        if erased.is_empty() {
            Ok(())
        } else {
            journal::put(tx, operation_id, &Entry::Purge { sessions: erased.clone() })
        }
    })?;
    if !erased.is_empty() {
        fail::fail_point!("purge.tombstoned");
        scrub(core, operation_id, &erased)?;
    }
    Ok(report)
}

/// Removes what deleted rows leave behind in the backup, in the vault, in the index, in free pages and in the write-ahead log.
pub fn scrub(core: &Core, operation_id: &str, sessions: &[Purged]) -> Result<()> {
    // First, so that no recovery can bring the text back.
    let _no_backup = backup::scrub(core)?;
    fail::fail_point!("purge.backup_rewritten");
    for session in sessions {
        vault::destroy(core, &session.key)?;
    }
    fail::fail_point!("purge.vault_emptied");
    indexer::expunge(core, &sessions.iter().map(|session| session.id).collect::<Vec<_>>())?;
    fail::fail_point!("purge.index_rewritten");
    core.store.compact()?;
    fail::fail_point!("purge.compacted");
    core.store.write(|tx| journal::remove(tx, operation_id)).map(drop)
}

fn purgeable(tx: &Tx, resolved: &Resolved) -> Result<Session> {
    let session = resolved.current(tx)?;
    let advice = ErrorCode::InvalidInput.because("Move the conversation to the trash before purging it.");
    ensure!(session.lifecycle == Lifecycle::Trashed, advice);
    // Its files are kept among its parent's, where its text would stay.
    ensure!(
        session.subagent_parent().is_none(),
        ErrorCode::Unsupported.because("A subagent is purged with its parent.")
    );
    Ok(session)
}

/// Subagents and hidden twins hold the same conversation, so they go too. Forks and copies stay.
fn erase_with_dependants(tx: &Tx, session: Session, operation_id: &str, erased: &mut Vec<Purged>) -> Result<()> {
    let mut pending = vec![session];
    while let Some(session) = pending.pop() {
        pending.extend(sessions::dependants(tx, session.id)?);
        if !is_among(erased, session.id) {
            erase(tx, &session, operation_id)?;
            erased.push(Purged { id: session.id, key: session.key });
        }
    }
    Ok(())
}

fn is_among(erased: &[Purged], session: i64) -> bool {
    erased.iter().any(|purged| purged.id == session)
}

fn erase(tx: &Tx, session: &Session, operation_id: &str) -> Result<()> {
    tx.run("UPDATE sessions SET lifecycle_generation = lifecycle_generation + 1 WHERE id = ?", [session.id])?;
    tx.hint(ChangeKind::Deleted, session.id, Some(operation_id))?;
    if let Some(identity) = &session.identity {
        leave_tombstones(tx, session, ids::hash(identity))?;
        tx.run("UPDATE sources SET checkpoint = NULL WHERE identity = ?", [identity])?;
    }
    usage::bequeath(tx, session.id)?;
    blocks::release(tx, session.id)?;
    tx.run("DELETE FROM events WHERE session = ?", [session.id])?;
    tx.run("DELETE FROM sessions WHERE id = ?", [session.id]).map(drop)
}

fn leave_tombstones(tx: &Tx, session: &Session, identity: i64) -> Result<()> {
    let ids = [identity, session.id];
    tx.run("INSERT OR IGNORE INTO tombstones SELECT ?, subject FROM events WHERE session = ?", ids)?;
    tx.run("INSERT OR IGNORE INTO tombstones SELECT ?, response FROM usage WHERE session = ?", ids)?;
    let sql = "SELECT payload FROM events WHERE session = ? AND subject = 0 AND kind = ?";
    let old_titles = tx.column::<Json<TitlePayload>>(sql, [session.id, SESSION_TITLE])?;
    let old_titles = old_titles.iter().map(|Json(payload)| titles::subject(&payload.title));
    // The empty title makes sure that even a session with no events leaves a tombstone.
    for subject in old_titles.chain(session.source_title_hash).chain([titles::subject("")]) {
        tx.run("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", params![identity, subject])?;
    }
    // Titles that other files gave to its messages are barred for every identity, under the identity 0.
    let sql =
        "DELETE FROM message_titles WHERE subject IN (SELECT subject FROM events WHERE session = ?) RETURNING subject";
    for subject in tx.column::<i64>(sql, [session.id])? {
        tx.run("INSERT OR IGNORE INTO tombstones VALUES (0, ?)", [subject])?;
    }
    Ok(())
}
