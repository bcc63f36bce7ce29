//! Tokens, by model response.

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::Usage;

use super::{Sql, Tx};

/// Counts each response once, however often its source repeats or revises it.
pub fn record<'a>(tx: &Tx, session: i64, responses: impl Iterator<Item = (i64, Option<&'a str>, Usage)>) -> Result<()> {
    let mut added = [0_i64; 3];
    for (response, model, usage) in responses {
        // Far above any real count, and low enough that sums cannot overflow.
        let counts = [usage.input, usage.cached, usage.output].map(|count| count.min(1 << 32).cast_signed());
        let before = tx.first(
            "SELECT input, cached, output FROM usage WHERE session = ? AND response = ?",
            [session, response],
            |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]),
        )?;
        if before != Some(counts) {
            let [input, cached, output] = counts;
            let row = params![session, response, model, input, cached, output];
            tx.run(
                "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, EXISTS (SELECT 1 FROM usage WHERE response = ?2))
                 ON CONFLICT DO UPDATE SET model = ?3, input = ?4, cached = ?5, output = ?6",
                row,
            )?;
            added = std::array::from_fn(|index| added[index] + counts[index] - before.unwrap_or_default()[index]);
        }
    }
    if added != [0; 3] {
        tx.run(
            "UPDATE sessions SET input_tokens = input_tokens + ?, cached_tokens = cached_tokens + ?,
             output_tokens = output_tokens + ? WHERE id = ?",
            [added[0], added[1], added[2], session],
        )?;
    }
    Ok(())
}

/// Before a session goes: lets another one that holds the same responses count them.
pub fn bequeath(tx: &Tx, session: i64) -> Result<()> {
    let sql = "UPDATE usage SET is_copy = 0 WHERE (session, response) IN (
                   SELECT min(copy.session), response FROM usage AS own JOIN usage AS copy USING (response)
                   WHERE own.session = ?1 AND NOT own.is_copy AND copy.session != ?1 GROUP BY response)";
    tx.run(sql, [session]).map(drop)
}
