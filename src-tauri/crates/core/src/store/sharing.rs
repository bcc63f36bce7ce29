//! Gives a fork or copy its messages without writing their text again.

use anyhow::Result;
use rusqlite::params;

use super::blocks::{self, BlockReader, BlockWriter};
use super::body::Place;
use super::events::{MESSAGE_COMPLETE, MESSAGE_RETRACT, TURN_END};
use super::{Sql, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Retracted messages too.
    Everything,
    /// The messages that stand, up to an order key.
    UpTo(i64),
}

pub fn share(tx: &Tx, source: i64, child: i64, extent: Extent) -> Result<()> {
    let last_ord = if let Extent::UpTo(ord) = extent { ord } else { i64::MAX };
    tx.run(
        "INSERT INTO events (session, kind, subject, stage, ord, message_kind, digest, block, offset, at)
         SELECT ?1, iif(kind = ?3, kind, ?4), subject, stage, ord, message_kind, digest, block, offset, at
         FROM events
         WHERE session = ?2 AND ord IS NOT NULL AND ord <= ?5 AND until IS NULL AND (?6 OR kind != ?3) ORDER BY ord",
        params![child, source, MESSAGE_RETRACT, MESSAGE_COMPLETE, last_ord, extent == Extent::Everything],
    )?;
    tx.run(
        "INSERT INTO events (session, kind, subject, payload)
         SELECT ?1, ends.kind, ends.subject, ends.payload
         FROM events AS prompts INDEXED BY prompts_in_order CROSS JOIN events AS ends INDEXED BY events_by_subject
         WHERE prompts.session = ?1 AND prompts.message_kind = 0
         AND ends.session = ?2 AND ends.subject = prompts.subject AND ends.kind = ?3 AND ends.until IS NULL",
        [child, source, TURN_END],
    )?;
    own_blocks(tx, child)
}

/// Shares only blocks that the child uses whole. From the others it takes its own messages into new blocks, so that
/// it never keeps text alive that it does not show.
fn own_blocks(tx: &Tx, child: i64) -> Result<()> {
    let rows: Vec<(i64, i64, u32)> = tx.all(
        "SELECT id, block, offset FROM events WHERE session = ? AND ord IS NOT NULL ORDER BY block",
        [child],
        |row| row.try_into(),
    )?;
    let (mut reader, mut writer, mut rewritten) = (BlockReader::new(tx), BlockWriter::default(), Vec::new());
    for used in rows.chunk_by(|a, b| a.1 == b.1) {
        let block = used[0].1;
        if tx.maybe("SELECT messages FROM blocks WHERE id = ?", [block])? == Some(used.len() as i64) {
            blocks::add_owner(tx, child, block)?;
            continue;
        }
        for &(event, _, offset) in used {
            rewritten.push((event, writer.push(&reader.whole(Place { block, offset })?)?));
        }
    }
    let stored = writer.finish()?.store(tx, child)?;
    for (event, slot) in rewritten {
        let Place { block, offset } = stored.place(slot);
        tx.run("UPDATE events SET block = ?, offset = ? WHERE id = ?", params![block, offset, event])?;
    }
    Ok(())
}
