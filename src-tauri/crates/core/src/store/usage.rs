//! Tokens, by model response.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::Usage;

use super::{Json, Sql, Tx};

/// What `usage_totals` must hold.
const TOTALS: &str = "SELECT session, coalesce(model, '') AS model, count(*), sum(input), sum(cached), sum(output)
                      FROM usage WHERE NOT is_copy";

/// Responses, and their input, cached and output tokens.
type Sums = [i64; 4];

fn add(sums: &mut Sums, sign: i64, [input, cached, output]: [i64; 3]) {
    sums.iter_mut().zip([1, input, cached, output]).for_each(|(sum, count)| *sum += sign * count);
}

/// Counts each response once, however often its source repeats or revises it.
pub fn record<'a>(tx: &Tx, session: i64, responses: impl Iterator<Item = (i64, Option<&'a str>, Usage)>) -> Result<()> {
    let (mut all, mut own) = (Sums::default(), HashMap::<String, Sums>::new());
    for (response, model, usage) in responses {
        // Far above any real count, and low enough that sums cannot overflow.
        let counts = [usage.input, usage.cached, usage.output].map(|count| count.min(1 << 32).cast_signed());
        let before: Option<([i64; 3], Option<String>, bool)> = tx.first(
            "SELECT input, cached, output, model, is_copy FROM usage WHERE session = ? AND response = ?",
            [session, response],
            |row| Ok(([row.get(0)?, row.get(1)?, row.get(2)?], row.get(3)?, row.get(4)?)),
        )?;
        let is_copy = match before {
            Some((known, ..)) if known == counts => continue,
            Some((known, model, is_copy)) => {
                add(&mut all, -1, known);
                if !is_copy {
                    add(own.entry(model.unwrap_or_default()).or_default(), -1, known);
                }
                is_copy
            }
            None => tx.value("SELECT EXISTS (SELECT 1 FROM usage WHERE response = ?)", [response])?,
        };
        let [input, cached, output] = counts;
        tx.run(
            "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET model = ?3, input = ?4, cached = ?5, output = ?6",
            params![session, response, model, input, cached, output, is_copy],
        )?;
        add(&mut all, 1, counts);
        if !is_copy {
            add(own.entry(model.unwrap_or_default().to_owned()).or_default(), 1, counts);
        }
    }
    for (model, [responses, input, cached, output]) in own {
        tx.run(
            "INSERT INTO usage_totals VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET responses = responses + ?3, input = input + ?4, cached = cached + ?5, output = output + ?6",
            params![session, model, responses, input, cached, output],
        )?;
        if responses < 0 {
            tx.run("DELETE FROM usage_totals WHERE session = ? AND responses = 0", [session])?;
        }
    }
    if let [_, input, cached, output] = all
        && [input, cached, output] != [0; 3]
    {
        tx.run(
            "UPDATE sessions SET input_tokens = input_tokens + ?, cached_tokens = cached_tokens + ?,
             output_tokens = output_tokens + ? WHERE id = ?",
            [input, cached, output, session],
        )?;
    }
    Ok(())
}

/// The tokens that each session counts as its own, by model.
pub fn by_model(db: &Connection) -> Result<Vec<(i64, Option<String>, Usage)>> {
    db.all("SELECT session, nullif(model, ''), input, cached, output FROM usage_totals", [], |row| {
        let count = |column| row.get(column).map(i64::unsigned_abs);
        Ok((row.get(0)?, row.get(1)?, Usage { input: count(2)?, cached: count(3)?, output: count(4)? }))
    })
}

/// For a restored backup, which lacks some sessions' usage: gives each response that is left one session to count it.
pub fn settle_all(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(&format!(
        "UPDATE usage SET is_copy = 0 WHERE (session, response) IN (
             SELECT min(session), response FROM usage GROUP BY response HAVING min(is_copy));
         DELETE FROM usage_totals;
         INSERT INTO usage_totals {TOTALS} GROUP BY 1, 2;"
    ))?)
}

/// Before a session goes: lets another one that holds the same responses count them.
pub fn bequeath(tx: &Tx, session: i64) -> Result<()> {
    let sql = "UPDATE usage SET is_copy = 0 WHERE (session, response) IN (
                   SELECT min(copy.session), response FROM usage AS own JOIN usage AS copy USING (response)
                   WHERE own.session = ?1 AND NOT own.is_copy AND copy.session != ?1 GROUP BY response)
               RETURNING session";
    let heirs: HashSet<i64> = tx.column(sql, [session])?.into_iter().collect();
    let sql =
        format!("REPLACE INTO usage_totals {TOTALS} AND session IN (SELECT value FROM json_each(?)) GROUP BY 1, 2");
    tx.run(&sql, [Json(&heirs)]).map(drop)
}
