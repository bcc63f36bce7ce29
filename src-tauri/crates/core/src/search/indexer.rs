//! Brings the index up to the event log. Whoever has work to do takes the lease, and gives it back when done.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use threadkeep_model::api::Progress;

use super::index::View;
use super::writer::Writer;
use crate::library::Core;
use crate::locks::Lease;
use crate::store::{Sql, events};

/// Search reads up to this many events that are not indexed yet, and so stays complete.
pub const SCANNED_BACKLOG: i64 = 1000;

/// Waits for the lease if need be. On return, all that was stored before the call is indexed.
pub fn catch_up(core: &Core) -> Result<()> {
    if is_behind(core)? {
        let _lease = Lease::wait(&core.folder.lock("indexer"))?;
        Writer::open(core)?.catch_up(&AtomicBool::new(false))?;
    }
    Ok(())
}

/// False if there is work left that another process, or the listing stage, has to make way for.
pub fn catch_up_unless_busy(core: &Core, stop: &AtomicBool) -> Result<bool> {
    if !core.reads.is_listing()
        && is_behind(core)?
        && let Some(_lease) = Lease::attempt(&core.folder.lock("indexer"))?
    {
        Writer::open(core)?.catch_up(stop)?;
    }
    Ok(!is_behind(core)?)
}

/// `None` while search is complete.
pub fn backlog(core: &Core) -> Result<Option<Progress>> {
    let [conversation, tools] = core.index.view().watermarks;
    let latest = core.store.read(events::latest)?;
    // Tool text is about nine tenths of the work.
    let reached = *core.index.reached.lock();
    let done = (conversation.max(reached[0]) + 9 * tools.max(reached[1])) * 100 / latest.max(1);
    Ok((latest - conversation.min(tools) > SCANNED_BACKLOG).then_some(Progress { done: done as u32, total: 1000 }))
}

/// Leaves no word of these sessions in the index.
pub fn expunge(core: &Core, sessions: &[i64]) -> Result<()> {
    let _lease = Lease::wait(&core.folder.lock("indexer"))?;
    Writer::open(core)?.expunge(sessions)
}

/// How many documents are missing, doubled or left over, as far as the index claims to have come.
pub fn discrepancies(core: &Core) -> Result<u32> {
    let View { searcher: Some(searcher), watermarks: [conversation, tools] } = core.index.view() else { return Ok(0) };
    let mut balance: HashMap<i64, i32> = HashMap::new();
    for segment in searcher.segment_readers() {
        let events = segment.fast_fields().i64("event")?;
        for event in segment.doc_ids_alive().filter_map(|document| events.first(document)) {
            *balance.entry(event).or_default() += 1;
        }
    }
    // An event that was replaced after the watermark may or may not have been indexed before that.
    let sql = "SELECT id, until IS NULL FROM events
               WHERE stage NOT NULL AND id <= iif(stage, ?2, ?1) AND (until IS NULL OR until > ?1)";
    for (event, stands) in
        core.store.read(|db| db.all::<(i64, bool)>(sql, [conversation, tools], |row| row.try_into()))?
    {
        let count = balance.entry(event).or_default();
        *count -= i32::from(stands || *count > 0);
    }
    Ok(balance.values().filter(|&&count| count != 0).count() as u32)
}

fn is_behind(core: &Core) -> Result<bool> {
    let latest = core.store.read(events::latest)?;
    Ok(core.index.view().watermarks != [latest; 2])
}
