//! What could not be read: one row per cause and file, however many lines it concerns.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::{Agent, Problem};

use super::{Json, Sql, Tx};

const LINES_KEPT: usize = 10;

/// Problems by path and cause, each with its count and first lines.
#[derive(Debug, Default, PartialEq)]
pub struct Tally(BTreeMap<(String, String), (u32, Vec<u64>)>);

impl Tally {
    pub fn add(&mut self, problem: &Problem) {
        let key = (problem.path.to_string_lossy().into_owned(), problem.cause.name().to_owned());
        let (count, lines) = self.0.entry(key).or_default();
        *count = count.saturating_add(1);
        lines.extend(problem.line.filter(|_| lines.len() < LINES_KEPT));
    }

    pub fn total(&self) -> u32 {
        self.0.values().fold(0, |total, (count, _)| total.saturating_add(*count))
    }

    pub fn load(db: &Connection, origin: &str) -> Result<Self> {
        let rows = db.all("SELECT path, cause, count, lines FROM problems WHERE origin = ?", [origin], |row| {
            Ok(((row.get(0)?, row.get(1)?), (row.get(2)?, row.get::<_, Json<_>>(3)?.0)))
        })?;
        Ok(Self(rows.into_iter().collect()))
    }

    /// Replaces what was recorded for `origin`.
    pub fn store(&self, tx: &Tx, origin: &str, agent: Agent) -> Result<()> {
        tx.run("DELETE FROM problems WHERE origin = ?", [origin])?;
        for ((path, cause), (count, lines)) in &self.0 {
            let row = params![origin, path, cause, agent.name(), count, Json(lines)];
            tx.run("INSERT INTO problems VALUES (?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }
}

pub fn total(db: &Connection) -> Result<u32> {
    db.value("SELECT min(coalesce(sum(count), 0), 0xFFFFFFFF) FROM problems", [])
}
