//! What could not be read: one row per cause and file, however many lines it concerns.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::{Agent, Problem};

use super::{Json, Sql, Tx};

const LINES_KEPT: usize = 10;
const SPOTS_KEPT: usize = 200;

/// Problems by path and cause.
#[derive(Debug, Default, PartialEq)]
pub struct Tally(BTreeMap<(String, String), Occurrences>);

#[derive(Debug, Default, PartialEq)]
struct Occurrences {
    count: u32,
    lines: Vec<u64>,
    spots: Vec<i64>,
}

impl Tally {
    /// `after` is the subject of the message that came before it, if any.
    pub fn add(&mut self, problem: &Problem, after: Option<i64>) {
        let key = (problem.path.to_string_lossy().into_owned(), problem.cause.name().to_owned());
        let Occurrences { count, lines, spots } = self.0.entry(key).or_default();
        *count = count.saturating_add(1);
        lines.extend(problem.line.filter(|_| lines.len() < LINES_KEPT));
        spots.extend(after.filter(|_| problem.line.is_some() && spots.len() < SPOTS_KEPT));
    }

    pub fn total(&self) -> u32 {
        self.0.values().fold(0, |total, occurrences| total.saturating_add(occurrences.count))
    }

    /// The subjects of the messages that an unreadable record followed.
    pub fn spots(self) -> Vec<i64> {
        self.0.into_values().flat_map(|occurrences| occurrences.spots).collect()
    }

    pub fn load(db: &Connection, origin: &str) -> Result<Self> {
        let rows =
            db.all("SELECT path, cause, count, lines, spots FROM problems WHERE origin = ?", [origin], |row| {
                let (path, cause, count, Json(lines), Json(spots)) = row.try_into()?;
                Ok(((path, cause), Occurrences { count, lines, spots }))
            })?;
        Ok(Self(rows.into_iter().collect()))
    }

    /// Replaces what was recorded for `origin`.
    pub fn store(&self, tx: &Tx, origin: &str, agent: Agent) -> Result<()> {
        tx.run("DELETE FROM problems WHERE origin = ?", [origin])?;
        for ((path, cause), Occurrences { count, lines, spots }) in &self.0 {
            let row = params![origin, path, cause, agent.name(), count, Json(lines), Json(spots)];
            tx.run("INSERT INTO problems VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        }
        Ok(())
    }
}

pub fn total(db: &Connection) -> Result<u32> {
    db.value("SELECT min(coalesce(sum(count), 0), 0xFFFFFFFF) FROM problems", [])
}
