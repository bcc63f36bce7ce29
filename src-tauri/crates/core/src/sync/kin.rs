//! Links between sessions that an agent recorded: parents, subagents and twins. Either side may be read first.

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::api::Relation;
use threadkeep_model::{Lifecycle, MessageKind};
use threadkeep_sources::{Facts, SourceParent};

use super::catalog::identity;
use crate::store::changes::ChangeKind;
use crate::store::events::{MESSAGE_RETRACT, kind_code};
use crate::store::facets::{self, Facet};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, Tx, titles, workspaces};

pub fn link(tx: &Tx, session: &Session, facts: &Facts) -> Result<()> {
    if let Some(parent) = &facts.parent {
        let (relation, key, call) = match parent {
            SourceParent::Subagent { key, call_id } => (Relation::Subagent, key, call_id.as_deref()),
            SourceParent::Fork { key } => (Relation::Fork, key, None),
        };
        tx.run(
            "UPDATE sessions SET relation = ?1, parent_identity = ?2, parent_call = coalesce(?3, parent_call),
             parent = (SELECT id FROM sessions WHERE identity = ?2 AND id != ?4) WHERE id = ?4",
            params![relation.name(), identity(session.agent, key), call, session.id],
        )?;
    }
    let sql = "UPDATE sessions SET parent = ?1 WHERE parent_identity = ?2 AND parent IS NULL AND id != ?1";
    tx.run(sql, params![session.id, session.identity])?;
    if let Some(parent) = sessions::get(tx, session.id)?.subagent_parent().filter(|_| session.parent.is_none()) {
        tx.hint(ChangeKind::History, parent, None)?;
    }

    let successor = facts.successor.as_deref().map(|key| identity(session.agent, key));
    if successor.is_some() || facts.unlisted || session.superseded {
        let sql = "UPDATE sessions SET successor_identity = coalesce(?, successor_identity), hidden_by_agent = ? WHERE id = ?";
        tx.run(sql, params![successor, facts.unlisted, session.id])?;
        reconsider_twin(tx, session.id)?;
    }
    let twins = tx.column("SELECT id FROM sessions WHERE successor_identity = ?", [&session.identity])?;
    twins.into_iter().try_for_each(|twin| reconsider_twin(tx, twin))
}

/// Hides a twin while its successor holds all that was said in it.
fn reconsider_twin(tx: &Tx, twin: i64) -> Result<()> {
    let twin = sessions::get(tx, twin)?;
    let clause = "identity = (SELECT successor_identity FROM sessions WHERE id = ?1) AND id != ?1 AND settled";
    let successor = sessions::select(tx, clause, [twin.id])?.pop();
    let superseded = match &successor {
        None => tx.value("SELECT hidden_by_agent FROM sessions WHERE id = ?", [twin.id])?,
        Some(successor) => {
            if twin.successor.is_none() {
                inherit(tx, &twin, successor)?;
            }
            !has_messages_of_its_own(tx, twin.id, successor.id)?
        }
    };
    let sql = "UPDATE sessions SET successor = ?, superseded = ? WHERE id = ?";
    tx.run(sql, params![successor.map(|successor| successor.id), superseded, twin.id])?;
    if superseded != twin.superseded {
        tx.hint(ChangeKind::Metadata, twin.id, None)?;
    }
    Ok(())
}

fn has_messages_of_its_own(tx: &Tx, twin: i64, successor: i64) -> Result<bool> {
    let [prompt, instruction, reply] =
        [MessageKind::Prompt, MessageKind::Instruction, MessageKind::Reply].map(kind_code);
    tx.value(
        "SELECT EXISTS (SELECT 1 FROM events WHERE session = ? AND ord IS NOT NULL AND until IS NULL AND kind != ?
         AND message_kind IN (?, ?, ?)
         AND digest NOT IN (SELECT digest FROM events WHERE session = ? AND ord IS NOT NULL))",
        [twin, MESSAGE_RETRACT, prompt, instruction, reply, successor],
    )
}

/// What the user already set on the successor stays.
fn inherit(tx: &Tx, twin: &Session, successor: &Session) -> Result<()> {
    if successor.title.is_empty() && !twin.title.is_empty() {
        titles::append(tx, successor.id, &twin.title, twin.title_origin)?;
        tx.hint(ChangeKind::Metadata, successor.id, None)?;
    }
    let was_placed = twin.placement_mark != 0 || successor.workspace == workspaces::DEFAULT;
    let inherited = [
        (twin.lifecycle != Lifecycle::Active).then_some(Facet::Lifecycle(twin.lifecycle)),
        was_placed.then_some(Facet::Placement { workspace: twin.workspace, position: twin.position }),
        twin.pinned.then_some(Facet::Pinned(true)),
    ];
    facets::inherit(tx, successor, inherited.into_iter().flatten())
}
