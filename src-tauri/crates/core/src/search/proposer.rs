//! Proposes the events that may match a query: from the index, and from what is not indexed yet.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use rusqlite::Connection;
use tantivy::TantivyError;

use super::candidates::Grouping;
use super::index::{TEXT, View};
use super::indexer::{self, SCANNED_BACKLOG};
use super::query::Reach;
use super::{Query, vocabulary};
use crate::bus::Notice;
use crate::failure::invalid;
use crate::library::Core;
use crate::store::events::{self, Stage};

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

    pub fn propose(&mut self, db: &Connection, query: &Query, reach: Reach) -> Result<Grouping> {
        let mut grouping = Grouping::default();
        if let Some(searcher) = &self.view.searcher {
            let folder = self.core.folder.index();
            let holding =
                |fragment: &str, at_end, limit| vocabulary::holding(&folder, searcher, fragment, at_end, limit);
            let search = AssertUnwindSafe(|| grouping.add_matches(searcher, &*query.for_index(TEXT, reach, &holding)?));
            if let Err(failure) = catch_unwind(search).unwrap_or_else(|_| Err(anyhow!("a search panicked"))) {
                if matches!(failure.downcast_ref(), Some(TantivyError::InvalidArgument(_))) {
                    return Err(invalid("That search is too complex. Try fewer or shorter words.").into());
                }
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
            for entry in indexer::entries(db, stage, indexed.max(latest - SCANNED_BACKLOG), latest)? {
                grouping.add(entry.session, entry.event, 0.0);
            }
        }
        Ok(grouping)
    }
}
