//! Tokens, by model response.

use anyhow::Result;
use rusqlite::{Connection, params};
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

/// The tokens that each session counts as its own, by model.
pub fn by_model(db: &Connection) -> Result<Vec<(i64, Option<String>, Usage)>> {
    // Rows come by session already. Grouping them by model too would have SQLite sort them all.
    let mut statement = db
        .prepare_cached("SELECT session, model, input, cached, output FROM usage WHERE NOT is_copy ORDER BY session")?;
    let (mut rows, mut sums) = (statement.query([])?, Vec::<(i64, Option<String>, Usage)>::new());
    while let Some(row) = rows.next()? {
        let (session, model) = (row.get(0)?, row.get_ref(1)?.as_str_or_null()?);
        let own = sums.iter().rev().take_while(|sum| sum.0 == session).position(|sum| sum.1.as_deref() == model);
        if own.is_none() {
            sums.push((session, model.map(str::to_owned), Usage::default()));
        }
        let at = sums.len() - 1 - own.unwrap_or(0);
        let Usage { input, cached, output } = &mut sums[at].2;
        for (column, sum) in (2..).zip([input, cached, output]) {
            *sum += row.get::<_, i64>(column)?.unsigned_abs();
        }
    }
    Ok(sums)
}

/// Before a session goes: lets another one that holds the same responses count them.
pub fn bequeath(tx: &Tx, session: i64) -> Result<()> {
    let sql = "UPDATE usage SET is_copy = 0 WHERE (session, response) IN (
                   SELECT min(copy.session), response FROM usage AS own JOIN usage AS copy USING (response)
                   WHERE own.session = ?1 AND NOT own.is_copy AND copy.session != ?1 GROUP BY response)";
    tx.run(sql, [session]).map(drop)
}
