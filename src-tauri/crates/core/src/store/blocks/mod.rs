//! Message bodies in small zstd blocks, with long parts in chunks beside them.

mod reader;
mod writer;

use anyhow::Result;
pub use reader::BlockReader;
pub use writer::{BlockWriter, SealedBlocks, Slot};

use super::{Sql, Tx};

pub fn add_owner(tx: &Tx, session: i64, block: i64) -> Result<()> {
    tx.run("INSERT INTO block_owners VALUES (?, ?)", [session, block])?;
    tx.run("UPDATE sessions SET bytes = bytes + (SELECT bytes FROM blocks WHERE id = ?) WHERE id = ?", [block, session])
        .map(drop)
}

/// Gives up a session's blocks, and deletes those that no fork or copy shares.
pub fn release(tx: &Tx, session: i64) -> Result<()> {
    for block in tx.column::<i64>("DELETE FROM block_owners WHERE session = ? RETURNING block", [session])? {
        if !tx.value::<bool>("SELECT EXISTS (SELECT 1 FROM block_owners WHERE block = ?)", [block])? {
            tx.run("DELETE FROM chunks WHERE block = ?", [block])?;
            tx.run("DELETE FROM blocks WHERE id = ?", [block])?;
        }
    }
    Ok(())
}
