//! Verifies the library's invariants, down to the checksum of every message.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Serialize;

use crate::failure::{as_damage, damaged};
use crate::keeping::vault;
use crate::library::Core;
use crate::search::{directory, indexer};
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::events::Outline;
use crate::store::{Sql, kept, sessions};

/// A rule that does not hold, and in how many places.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Violation {
    pub rule: &'static str,
    pub count: u32,
}

const STRUCTURE: &str = "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'";

/// Each rule with a query for the rows that break it.
const RULES: &[(&str, &str)] = &[
    ("Every reference leads to a row.", "SELECT 1 FROM pragma_foreign_key_check"),
    ("Only an active session has a reply running.", "SELECT 1 FROM replies JOIN sessions ON id = session WHERE lifecycle != 'active'"),
    ("Every session can be addressed.", "SELECT 1 FROM sessions WHERE address IS NULL AND canonical_id IS NULL"),
    ("No address feeds two sessions.", "SELECT 1 FROM sessions WHERE address NOT NULL GROUP BY address HAVING count(*) > 1"),
    ("Every event belongs to a session.", "SELECT 1 FROM events WHERE session NOT IN (SELECT id FROM sessions)"),
    (
        "One event stands for each message, turn end and title.",
        "SELECT 1 FROM events GROUP BY session, subject, iif(ord IS NULL, kind, -1) HAVING count(*) - count(until) != 1",
    ),
    (
        "No two messages share a place in their session.",
        "SELECT 1 FROM events WHERE ord NOT NULL AND until IS NULL GROUP BY session, ord HAVING count(*) > 1",
    ),
    (
        "A session owns every block that it refers to.",
        "SELECT session, block FROM events WHERE block NOT NULL EXCEPT SELECT session, block FROM block_owners",
    ),
    (
        "A session owns no text that it does not refer to.",
        "SELECT session, block, messages FROM block_owners LEFT JOIN blocks ON id = block
         EXCEPT SELECT session, block, count(DISTINCT offset) FROM events WHERE block NOT NULL GROUP BY session, block",
    ),
    ("Every block has an owner.", "SELECT 1 FROM blocks WHERE id NOT IN (SELECT block FROM block_owners)"),
    ("Every chunk has its block.", "SELECT 1 FROM chunks WHERE block NOT IN (SELECT id FROM blocks)"),
    (
        "A session's title is its latest title event.",
        "SELECT 1 FROM sessions LEFT JOIN events ON session = sessions.id AND subject = 0 AND kind = 4 AND until IS NULL
         WHERE title_sequence != coalesce(events.id, 0) OR title != coalesce(payload ->> 'title', '')",
    ),
    (
        "A session's prompt count matches its log.",
        "SELECT 1 FROM sessions WHERE NOT surveyed AND prompts != (SELECT count(*) FROM events
         WHERE session = sessions.id AND message_kind = 0 AND until IS NULL AND kind != 2)",
    ),
    (
        "A session's tokens by model are the sums of its responses.",
        "SELECT 1 FROM (
             SELECT session, coalesce(model, '') AS model, 1 AS responses, input, cached, output FROM usage WHERE NOT is_copy
             UNION ALL SELECT session, model, -responses, -input, -cached, -output FROM usage_totals)
         GROUP BY session, model HAVING sum(responses) OR sum(input) OR sum(cached) OR sum(output)",
    ),
    ("No fork or copy has two receipts.", "SELECT 1 FROM receipts GROUP BY child_key HAVING count(*) > 1"),
];

pub fn run(core: &Core) -> Result<Vec<Violation>> {
    let count_all = |db: &Connection| {
        ensure!(is_intact(db)?, damaged());
        let mut counts = Vec::new();
        for (rule, breaking) in RULES {
            counts.push((*rule, count(db, breaking)?));
        }
        counts.push(("The journal holds no unfinished work.", count(db, "SELECT 1 FROM journal")?));
        counts.push(("Every message reads back as it was stored.", damaged_messages(db)?));
        counts.push(("Every file in the vault reads back whole.", damaged_files(core, db)?));
        Ok(counts)
    };
    let mut counts = core.store.read(|db| count_all(db).map_err(as_damage))?;
    if core.store.is_writable() {
        directory::discard_if_damaged(&core.folder)?;
    }
    counts.push(("The index holds the log's text and no other.", indexer::discrepancies(core)?));
    Ok(counts.into_iter().filter(|&(_, count)| count > 0).map(|(rule, count)| Violation { rule, count }).collect())
}

pub fn is_intact(db: &Connection) -> Result<bool> {
    Ok(count(db, STRUCTURE)? == 0)
}

pub fn is_consistent(db: &Connection) -> Result<bool> {
    RULES.iter().try_fold(true, |holds, (_, breaking)| Ok(holds && count(db, breaking)? == 0))
}

fn count(db: &Connection, query: &str) -> Result<u32> {
    db.value(&format!("SELECT count(*) FROM ({query})"), [])
}

pub fn damaged_messages(db: &Connection) -> Result<u32> {
    let sql = "SELECT DISTINCT block, offset, subject, digest FROM events WHERE block NOT NULL ORDER BY block";
    let (mut statement, mut blocks, mut damaged) = (db.prepare(sql)?, BlockReader::new(db), 0);
    for row in statement.query_map([], |row| row.try_into())? {
        let (block, offset, subject, digest) = row?;
        let outline = blocks.whole(Place { block, offset }).map(|message| Outline::of(&message));
        damaged += u32::from(!outline.is_ok_and(|outline| (outline.subject, outline.digest) == (subject, digest)));
    }
    Ok(damaged)
}

fn damaged_files(core: &Core, db: &Connection) -> Result<u32> {
    let mut damaged = 0;
    for session in sessions::select(db, "id IN (SELECT session FROM kept_files)", [])? {
        for file in kept::all(db, session.id)? {
            let read = vault::open(core, &session.key, &file)
                .and_then(|mut content| Ok(std::io::copy(&mut content, &mut std::io::sink())?));
            damaged += u32::from(!read.is_ok_and(|bytes| bytes.cast_signed() == file.bytes));
        }
    }
    Ok(damaged)
}
