//! The undo history: one step per action, with each session's facet before and after it.

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params, params};
use threadkeep_model::api::Action;

use super::facets::{self, Facet, Marked};
use super::sessions::Session;
use super::{Json, Named, Sql, Tx};
use crate::Interface;
use crate::failure::invalid;

const KEPT: i64 = 1000;
const NEXT_TOUCH: &str = "(SELECT coalesce(max(touched), 0) + 1 FROM steps)";

/// One action of a user.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Operation {
    pub id: String,
    pub interface: Interface,
    pub action: Action,
}

pub struct Step {
    pub id: i64,
    pub operation: String,
    pub action: Action,
    pub undone: bool,
    pub sessions: u32,
}

pub struct StepChange {
    pub session: i64,
    pub before: Marked,
    pub after: Marked,
}

impl Operation {
    pub fn new(interface: Interface, action: Action) -> Self {
        Self { id: crate::ids::operation_id(action.name()), interface, action }
    }

    /// Takes the id that the caller chose, if any.
    pub fn named(db: &Connection, interface: Interface, action: Action, id: Option<String>) -> Result<Self> {
        let Some(id) = id else { return Ok(Self::new(interface, action)) };
        ensure!(by_operation(db, validate_id(&id)?)?.is_none(), invalid("That operation id was already used."));
        Ok(Self { id, interface, action })
    }

    /// Sets a facet as part of this action's one undo step.
    pub fn set(&self, tx: &Tx, session: &Session, facet: Facet) -> Result<()> {
        let (before, after) = (facets::current(session, &facet), Marked::fresh(facet));
        facets::set(tx, session.id, &after, Some(&self.id))?;
        let row = params![self.step(tx)?, session.id, Json(before), Json(after)];
        tx.run("INSERT INTO step_changes VALUES (?, ?, ?, ?)", row).map(drop)
    }

    /// This action's step, made on first use.
    pub fn step(&self, tx: &Tx) -> Result<i64> {
        if let Some(step) = tx.maybe("SELECT id FROM steps WHERE operation = ?", [&self.id])? {
            return Ok(step);
        }
        let interface = self.interface.name();
        // As in an editor, a new action ends what could be redone.
        tx.run("UPDATE steps SET offered = 0 WHERE interface = ? AND undone AND offered", [interface])?;
        let sql = format!("INSERT INTO steps (operation, interface, action, touched) VALUES (?, ?, ?, {NEXT_TOUCH})");
        tx.run(&sql, params![self.id, interface, self.action.name()])?;
        let step = tx.last_insert_rowid();
        tx.run("DELETE FROM steps WHERE id <= ?", [step - KEPT])?;
        Ok(step)
    }
}

pub fn validate_id(operation_id: &str) -> Result<&str> {
    ensure!((1..=200).contains(&operation_id.len()), invalid("An operation id has 1 to 200 characters."));
    Ok(operation_id)
}

pub fn by_operation(db: &Connection, operation: &str) -> Result<Option<Step>> {
    select(db, "operation = ?", [operation])
}

/// The step that a plain undo, or with `undone` a plain redo, takes next.
pub fn next(db: &Connection, interface: Interface, undone: bool) -> Result<Option<Step>> {
    let clause = "interface = ? AND undone = ? AND offered
                  AND (relink NOT NULL OR EXISTS (SELECT 1 FROM step_changes WHERE step = id)) ORDER BY touched DESC LIMIT 1";
    select(db, clause, params![interface.name(), undone])
}

pub fn changes(db: &Connection, step: i64) -> Result<Vec<StepChange>> {
    db.all("SELECT session, before, after FROM step_changes WHERE step = ?", [step], |row| {
        Ok(StepChange { session: row.get(0)?, before: row.get::<_, Json<_>>(1)?.0, after: row.get::<_, Json<_>>(2)?.0 })
    })
}

pub fn mark_undone(tx: &Tx, step: i64, undone: bool) -> Result<()> {
    let sql = format!("UPDATE steps SET undone = ?, offered = 1, touched = {NEXT_TOUCH} WHERE id = ?");
    tx.run(&sql, params![undone, step])?;
    tx.hint_tree()
}

/// Lets plain undo and redo pass a step that later changes have overtaken.
pub fn withdraw(tx: &Tx, step: i64) -> Result<()> {
    tx.run("UPDATE steps SET offered = 0 WHERE id = ?", [step])?;
    tx.hint_tree()
}

fn select(db: &Connection, clause: &str, params: impl Params) -> Result<Option<Step>> {
    let sql = format!(
        "SELECT id, operation, action, undone, (SELECT count(*) FROM step_changes WHERE step = id) + (relink NOT NULL)
         FROM steps WHERE {clause}"
    );
    db.first(&sql, params, |row| {
        Ok(Step {
            id: row.get(0)?,
            operation: row.get(1)?,
            action: row.get::<_, Named<_>>(2)?.0,
            undone: row.get(3)?,
            sessions: row.get(4)?,
        })
    })
}
