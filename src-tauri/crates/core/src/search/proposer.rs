//! Proposes the events that may match a query: from the index, and from what is not indexed yet.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use rusqlite::Connection;

use super::candidates::Grouping;
use super::index::View;
use super::indexer::SCANNED_BACKLOG;
use super::query::Reach;
use super::{Query, entries, lookup, vocabulary};
use crate::bus::Notice;
use crate::library::Core;
use crate::store::events::{self, Stage};
use crate::store::messages::{MessageRow, Messages};
use crate::store::sessions::Session;

/// A smaller session is read sooner than the whole index is asked.
const SHORTLISTED_SESSION_BYTES: i64 = 2 << 20;

/// The events of one session that are worth reading. By default, all of them.
#[derive(Default)]
pub struct Shortlist(Option<HashSet<i64>>);

impl Shortlist {
    pub fn has(&self, event: i64) -> bool {
        self.0.as_ref().is_none_or(|events| events.contains(&event))
    }

    /// Its messages before an order key, nearest first.
    pub fn before(&self, messages: &Messages, ord: i64, limit: u32) -> Result<Vec<MessageRow>> {
        match &self.0 {
            Some(events) => messages.before_among(events, ord, limit),
            None => messages.before(ord, limit),
        }
    }
}

pub struct Proposer<'a> {
    core: &'a Core,
    view: View,
    /// Nothing has been left out so far for not being read or indexed yet.
    pub is_complete: bool,
}

impl<'a> Proposer<'a> {
    /// Call it before the read begins, so that the database is never older than the index.
    pub fn new(core: &'a Core) -> Self {
        let is_reading = core.reads.progress().is_some_and(|progress| progress.done < progress.total);
        Self { core, view: core.index.view(), is_complete: !is_reading }
    }

    pub fn shortlist(mut self, db: &Connection, session: &Session, query: &Query) -> Result<Shortlist> {
        if session.bytes < SHORTLISTED_SESSION_BYTES || !query.has_words() {
            return Ok(Shortlist::default());
        }
        let own = self.propose(db, query, Reach::Anywhere)?.by_session().remove(&session.id);
        Ok(Shortlist(self.is_complete.then(|| own.map(|mut own| own.events().collect()).unwrap_or_default())))
    }

    pub fn propose(&mut self, db: &Connection, query: &Query, reach: Reach) -> Result<Grouping> {
        let mut grouping = Grouping::default();
        if let Some(searcher) = &self.view.searcher {
            let folder = self.core.folder.index();
            let clauses = query.clauses(reach, &|fragment, at_end| vocabulary::holding(&folder, fragment, at_end));
            let search = AssertUnwindSafe(|| lookup::add_matches(searcher, &clauses, &mut grouping));
            if !matches!(catch_unwind(search), Ok(Ok(()))) {
                tracing::warn!("the index is damaged, and will be rebuilt");
                self.core.index.report_damage();
                self.core.bus.send(Notice::Progressed);
                self.view = View::default();
            }
        }
        // What is not indexed yet is simply read. During a first sync, that is only the newest of it.
        let latest = events::latest(db)?;
        for stage in [Stage::Conversation, Stage::Tools] {
            let indexed = self.view.watermarks[stage as usize];
            self.is_complete &= latest - indexed <= SCANNED_BACKLOG;
            for entry in entries::between(db, stage, indexed.max(latest - SCANNED_BACKLOG), latest)? {
                grouping.add(entry.session, entry.event, 0.0);
            }
        }
        Ok(grouping)
    }
}
