//! Brings the index up to the event log. Whoever has work to do takes the lease, and gives it back when done.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rusqlite::Connection;
use tantivy::indexer::LogMergePolicy;
use tantivy::{IndexWriter, TantivyDocument, Term};
use threadkeep_model::PartKind;
use threadkeep_model::api::Progress;

use super::index::{EVENT, SESSION, TEXT, View, Watermarks};
use super::vocabulary;
use crate::bus::Notice;
use crate::library::Core;
use crate::locks::Lease;
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::events::{self, Stage};
use crate::store::titles::TitlePayload;
use crate::store::{Json, Sql};

/// Search reads up to this many events that are not indexed yet, and so stays complete.
pub const SCANNED_BACKLOG: i64 = 1000;
const HEAP_BYTES_PER_THREAD: usize = 25_000_000;
const MAX_THREADS: usize = 4;
/// Text between commits: how much a crash or an exit leaves to do again.
const COMMIT_BYTES: usize = 128 << 20;
const EVENTS_PER_READ: i64 = 500;
/// Segments from the first sync are about this size. Merging those costs more than searching them apart.
const MAX_DOCS_TO_MERGE: usize = 4000;

/// Waits for the lease if need be. On return, all that was stored before the call is indexed.
pub fn catch_up(core: &Core) -> Result<()> {
    if is_behind(core)? {
        let _lease = Lease::wait(&core.folder.lock("indexer"))?;
        run(core, &AtomicBool::new(false), false)?;
    }
    Ok(())
}

/// False if there is work left that another process, or the end of reading, has to make way for.
pub fn catch_up_unless_busy(core: &Core, stop: &AtomicBool) -> Result<bool> {
    if is_behind(core)?
        && let Some(_lease) = Lease::attempt(&core.folder.lock("indexer"))?
    {
        run(core, stop, true)?;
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

/// Removes purged sessions' documents, and rewrites the segments that held them so that their words are gone too.
pub fn expunge(core: &Core, sessions: &[i64]) -> Result<()> {
    let _lease = Lease::wait(&core.folder.lock("indexer"))?;
    let mut writer = Writer::open(core)?;
    vocabulary::destroy(&core.folder.index())?;
    writer.index.set_merge_policy(Box::new(tantivy::indexer::NoMergePolicy));
    for &session in sessions {
        writer.index.delete_term(Term::from_field_i64(SESSION, session));
    }
    writer.commit()?;
    fail::fail_point!("purge.index_deleted");
    // Earlier versions of their messages may lie, deleted, in any segment.
    for segment in writer.index.index().searchable_segment_metas()? {
        if segment.has_deletes() {
            let id = segment.id();
            drop(segment);
            writer.index.merge(&[id]).wait()?;
        }
    }
    core.index.close_view();
    writer.index.garbage_collect_files().wait()?;
    writer.finish(true)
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

fn run(core: &Core, stop: &AtomicBool, yields_to_reading: bool) -> Result<()> {
    let latest = core.store.read(events::latest)?;
    let mut writer = Writer::open(core)?;
    for stage in [Stage::Conversation, Stage::Tools] {
        let must_wait = || yields_to_reading && stage == Stage::Tools && core.reads.progress().is_some();
        while writer.watermarks[stage as usize] < latest && !stop.load(Ordering::Relaxed) && !must_wait() {
            let from = writer.watermarks[stage as usize];
            let to = latest.min(from + EVENTS_PER_READ);
            core.store.read(|db| writer.add(db, stage, from, to))?;
            writer.watermarks[stage as usize] = to;
            *core.index.reached.lock() = writer.watermarks;
            core.bus.send(Notice::Progressed);
            if writer.uncommitted_bytes >= COMMIT_BYTES {
                writer.commit()?;
            }
        }
        let tools_take_long = latest - writer.watermarks[Stage::Tools as usize] > SCANNED_BACKLOG;
        if stage == Stage::Tools || (tools_take_long && writer.uncommitted_bytes > 0) {
            writer.commit()?;
        }
    }
    let is_done = writer.watermarks == [latest; 2];
    writer.finish(is_done)
}

struct Writer<'a> {
    core: &'a Core,
    index: IndexWriter,
    watermarks: Watermarks,
    uncommitted_bytes: usize,
}

impl<'a> Writer<'a> {
    fn open(core: &'a Core) -> Result<Self> {
        let latest = core.store.read(events::latest)?;
        let (index, watermarks) = core.index.open_for_writing(latest)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Each thread writes a segment of its own, which only pays for a large backlog.
        let threads =
            if latest - watermarks[Stage::Tools as usize] > SCANNED_BACKLOG { cores.min(MAX_THREADS) } else { 1 };
        let index = index.writer_with_num_threads(threads, threads * HEAP_BYTES_PER_THREAD)?;
        let mut policy = LogMergePolicy::default();
        policy.set_max_docs_before_merge(MAX_DOCS_TO_MERGE);
        policy.set_min_layer_size(100);
        index.set_merge_policy(Box::new(policy));
        Ok(Self { core, index, watermarks, uncommitted_bytes: 0 })
    }

    fn add(&mut self, db: &Connection, stage: Stage, from: i64, to: i64) -> Result<()> {
        if stage == Stage::Conversation {
            let sql =
                "SELECT replaces FROM events WHERE id > ? AND id <= ? AND replaces IS NOT NULL AND stage IS NOT NULL";
            for replaced in db.column(sql, [from, to])? {
                self.index.delete_term(Term::from_field_i64(EVENT, replaced));
            }
        }
        let mut blocks = BlockReader::new(db);
        for Entry { event, session, text } in entries(db, stage, from, to)? {
            let texts = match text {
                Text::Title(title) => vec![title],
                Text::Message(place) => match blocks.readable(place) {
                    Ok(message) => message
                        .parts
                        .into_iter()
                        .filter(|part| part.kind != PartKind::Image)
                        .map(|part| part.text)
                        .collect(),
                    // One damaged block must not keep the rest of the library out of search.
                    Err(failure) if failure.is::<threadkeep_model::ErrorCode>() => continue,
                    Err(failure) => return Err(failure),
                },
            };
            let bytes = texts.iter().map(String::len).sum::<usize>();
            let mut document = TantivyDocument::with_capacity(bytes + 64);
            document.add_i64(SESSION, session);
            document.add_i64(EVENT, event);
            texts.iter().for_each(|text| document.add_text(TEXT, text));
            self.index.add_document(document)?;
            self.uncommitted_bytes += bytes;
        }
        Ok(())
    }

    fn finish(self, is_caught_up: bool) -> Result<()> {
        self.index.wait_merging_threads()?;
        let searcher = self.core.index.view().searcher.filter(|_| is_caught_up);
        searcher.map_or(Ok(()), |searcher| vocabulary::refresh(&self.core.folder.index(), &searcher))
    }

    fn commit(&mut self) -> Result<()> {
        let mut commit = self.index.prepare_commit()?;
        commit.set_payload(&self.core.index.payload(self.watermarks)?);
        commit.commit()?;
        self.uncommitted_bytes = 0;
        self.core.bus.committed();
        Ok(())
    }
}

/// An event whose text stands.
pub struct Entry {
    pub event: i64,
    pub session: i64,
    pub text: Text,
}

pub enum Text {
    Title(String),
    Message(Place),
}

pub fn entries(db: &Connection, stage: Stage, after: i64, up_to: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT id, session, block, offset, payload FROM events
               WHERE id > ? AND id <= ? AND stage = ? AND until IS NULL";
    db.all(sql, [after, up_to, stage as i64], |row| {
        let text = match row.get(2)? {
            Some(block) => Text::Message(Place { block, offset: row.get(3)? }),
            None => Text::Title(row.get::<_, Json<TitlePayload>>(4)?.0.title),
        };
        Ok(Entry { event: row.get(0)?, session: row.get(1)?, text })
    })
}
