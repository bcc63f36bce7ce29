//! Adds events to the index in rounds: each core fills one segment, and one commit publishes them all.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;
use rusqlite::Connection;
use tantivy::indexer::{LogMergePolicy, NoMergePolicy};
use tantivy::{IndexWriter, SegmentMeta, Term};
use threadkeep_model::{ErrorCode, PartKind};

use super::entries::{self, Entry, Text};
use super::index::{EVENT, SESSION, Watermarks};
use super::segment::SegmentDraft;
use super::vocabulary;
use crate::bus::Notice;
use crate::library::Core;
use crate::resources;
use crate::store::Sql;
use crate::store::blocks::BlockReader;
use crate::store::events::{self, Stage};

/// About 60 MB of text, which is also what a crash or an exit leaves each core to do again.
const DRAFT_BYTES: usize = 48 << 20;
const MAX_LANES: usize = 4;
const EVENTS_PER_READ: i64 = 500;
/// About a second of indexing.
const LONG_BACKLOG: i64 = 30_000;
/// Full segments have more. Merging those costs more than searching them apart.
const MAX_DOCS_TO_MERGE: usize = 4000;
/// The least that tantivy accepts for its own indexing thread, which gets no documents.
const UNUSED_HEAP_BYTES: usize = 15_000_000;

/// Only for the holder of the indexer lease.
pub struct Writer<'a> {
    core: &'a Core,
    index: IndexWriter,
    backlog: Mutex<Backlog>,
}

struct Backlog {
    /// How far each stage has been handed out.
    taken: Watermarks,
    latest: i64,
    ends_round: bool,
}

impl Backlog {
    fn stage(&self) -> Option<Stage> {
        [Stage::Conversation, Stage::Tools].into_iter().find(|&stage| self.taken[stage as usize] < self.latest)
    }

    fn tool_events(&self) -> i64 {
        self.latest - self.taken[Stage::Tools as usize]
    }
}

impl<'a> Writer<'a> {
    pub fn open(core: &'a Core) -> Result<Self> {
        let latest = core.store.read(events::latest)?;
        let (index, taken) = core.index.open_for_writing(latest)?;
        let index = index.writer_with_num_threads(1, UNUSED_HEAP_BYTES)?;
        let mut policy = LogMergePolicy::default();
        policy.set_max_docs_before_merge(MAX_DOCS_TO_MERGE);
        policy.set_min_layer_size(100);
        index.set_merge_policy(Box::new(policy));
        Ok(Self { core, index, backlog: Mutex::new(Backlog { taken, latest, ends_round: false }) })
    }

    pub fn catch_up(mut self, stop: &AtomicBool) -> Result<()> {
        while self.backlog.get_mut().stage().is_some() && !stop.load(Ordering::Relaxed) {
            self.round(stop)?;
        }
        self.finish()
    }

    /// Removes sessions' documents, and rewrites the segments that held them so that their words are gone too.
    pub fn expunge(mut self, sessions: &[i64]) -> Result<()> {
        vocabulary::destroy(&self.core.folder.index())?;
        self.index.set_merge_policy(Box::new(NoMergePolicy));
        for &session in sessions {
            self.index.delete_term(Term::from_field_i64(SESSION, session));
        }
        self.commit()?;
        fail::fail_point!("purge.index_deleted");
        // Earlier versions of their messages may lie, deleted, in any segment.
        for segment in self.index.index().searchable_segment_metas()? {
            if segment.has_deletes() {
                let id = segment.id();
                drop(segment);
                self.index.merge(&[id]).wait()?;
            }
        }
        self.core.index.close_view();
        self.index.garbage_collect_files().wait()?;
        self.finish()
    }

    fn round(&mut self, stop: &AtomicBool) -> Result<()> {
        let backlog = self.backlog.get_mut();
        backlog.ends_round = false;
        let before = backlog.taken[Stage::Conversation as usize];
        let is_long = backlog.tool_events() > LONG_BACKLOG / 10 || self.core.reads.progress().is_some();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let segments = std::thread::scope(|scope| {
            let lanes = if is_long { cores.min(MAX_LANES) } else { 1 };
            let lanes: Vec<_> = (0..lanes).map(|_| scope.spawn(|| self.fill_segment(stop))).collect();
            let join = |lane: std::thread::ScopedJoinHandle<_>| lane.join().map_err(|_| anyhow!("indexing panicked"));
            // All are joined before any failure is looked at, since the scope would pass a panic on.
            lanes.into_iter().map(join).collect::<Vec<_>>()
        });
        for segment in segments {
            segment??.map(|segment| self.index.add_segment(segment)).transpose()?;
        }
        let sql = "SELECT replaces FROM events WHERE id > ? AND id <= ? AND replaces IS NOT NULL AND stage IS NOT NULL";
        let after = self.backlog.get_mut().taken[Stage::Conversation as usize];
        for replaced in self.core.store.read(|db| db.column(sql, [before, after]))? {
            self.index.delete_term(Term::from_field_i64(EVENT, replaced));
        }
        self.commit()
    }

    fn fill_segment(&self, stop: &AtomicBool) -> Result<Option<SegmentMeta>> {
        resources::yield_to_other_threads();
        let mut draft = SegmentDraft::default();
        while let Some((stage, from, to)) = self.take(stop.load(Ordering::Relaxed) || draft.bytes() >= DRAFT_BYTES)? {
            self.core.store.read(|db| add(&mut draft, db, entries::between(db, stage, from, to)?))?;
        }
        (!draft.is_empty()).then(|| draft.write(self.index.new_segment())).transpose()
    }

    /// The next events of a stage, unless the lane or the round is done.
    fn take(&self, is_done: bool) -> Result<Option<(Stage, i64, i64)>> {
        let (mut backlog, is_reading) = (self.backlog.lock(), self.core.reads.progress().is_some());
        // Keeping up with a first sync makes few, full segments, and takes all talk before any more tool text.
        if is_reading {
            backlog.latest = self.core.store.read(events::latest)?;
        }
        let Some(stage) = backlog.stage().filter(|_| !is_done && !backlog.ends_round) else { return Ok(None) };
        let from = backlog.taken[stage as usize];
        let to = backlog.latest.min(from + EVENTS_PER_READ);
        backlog.taken[stage as usize] = to;
        let has_all_talk = stage == Stage::Conversation && to == backlog.latest && !is_reading;
        backlog.ends_round = has_all_talk && backlog.tool_events() > LONG_BACKLOG;
        *self.core.index.reached.lock() = backlog.taken;
        self.core.bus.send(Notice::Progressed);
        Ok(Some((stage, from, to)))
    }

    fn commit(&mut self) -> Result<()> {
        let mut commit = self.index.prepare_commit()?;
        commit.set_payload(&self.core.index.payload(self.backlog.get_mut().taken)?);
        commit.commit()?;
        self.core.bus.committed();
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.index.wait_merging_threads()?;
        if self.backlog.get_mut().stage().is_none() {
            vocabulary::refresh(&self.core.folder.index(), &self.core.index)?;
        }
        self.core.bus.send(Notice::Used);
        Ok(())
    }
}

fn add(draft: &mut SegmentDraft, db: &Connection, entries: Vec<Entry>) -> Result<()> {
    let mut blocks = BlockReader::new(db);
    for Entry { event, session, text } in entries {
        match text {
            Text::Title(title) => draft.add(session, event, std::iter::once(title)),
            Text::Message(place) => match blocks.readable(place) {
                Ok(message) => {
                    let parts = message.parts.into_iter().filter(|part| part.kind != PartKind::Image);
                    draft.add(session, event, parts.map(|part| part.text));
                }
                // One damaged block must not keep the rest of the library out of search.
                Err(failure) if failure.is::<ErrorCode>() => {}
                Err(failure) => return Err(failure),
            },
        }
    }
    Ok(())
}
