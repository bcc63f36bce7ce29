//! Search across sessions: the best hit of each, exact matches first.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use rusqlite::Connection;

use super::candidates::Grouping;
use super::index::{TEXT, View};
use super::indexer::{self, SCANNED_BACKLOG};
use super::query::Reach;
use super::{Match, Matcher, Query};
use crate::bus::Notice;
use crate::library::Core;
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::events::{self, MESSAGE_RETRACT, Stage};
use crate::store::listing::Criteria;
use crate::store::sessions::{self, Session};
use crate::store::titles::TitlePayload;
use crate::store::{Json, Sql};

pub struct Found {
    pub session: Session,
    /// The listed session whose lifecycle and workspace count for this one.
    pub representative: Session,
    pub best: Match,
}

/// One page's walk through the candidates.
pub struct Walk<'a> {
    core: &'a Core,
    view: View,
    query: &'a Query,
    matcher: Matcher,
    /// Sessions that were returned already, or that the filter rules out.
    passed: HashSet<i64>,
    refuted: HashSet<i64>,
    pub inside_words: bool,
    pub complete: bool,
}

impl<'a> Walk<'a> {
    /// Call it before the read begins, so that the database is never older than the index.
    pub fn new(core: &'a Core, query: &'a Query, returned: &[i64], inside_words: bool) -> Result<Self> {
        let is_reading = core.reads.progress().is_some_and(|progress| progress.done < progress.total);
        Ok(Self {
            core,
            view: core.index.view(),
            query,
            matcher: Matcher::new(query)?,
            passed: returned.iter().copied().collect(),
            refuted: HashSet::new(),
            inside_words,
            complete: !is_reading,
        })
    }

    pub fn find(&mut self, db: &Connection, criteria: &Criteria, limit: usize) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        if self.query.terms.is_empty() {
            return Ok(found);
        }
        let mut blocks = BlockReader::new(db);
        if !self.query.has_words() {
            for session in db.column("SELECT id FROM sessions ORDER BY updated_at DESC", [])? {
                let sql = "SELECT id FROM events WHERE session = ? AND stage IS NOT NULL AND until IS NULL ORDER BY id";
                let events = db.column(sql, [session])?;
                found.extend(self.verify(&mut blocks, criteria, session, events.into_iter(), true)?);
                if found.len() == limit {
                    break;
                }
            }
            return Ok(found);
        }

        let is_first_page = self.passed.is_empty();
        for reach in [Reach::Exact, Reach::WordStarts, Reach::Anywhere] {
            if reach == Reach::Anywhere {
                self.inside_words |= is_first_page && found.is_empty();
                if !self.inside_words {
                    break;
                }
                self.refuted.clear();
            }
            for mut candidates in self.candidates(db, reach)?.ranked() {
                let session = candidates.session;
                found.extend(self.verify(
                    &mut blocks,
                    criteria,
                    session,
                    candidates.events(),
                    reach == Reach::Anywhere,
                )?);
                if found.len() == limit {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    fn candidates(&mut self, db: &Connection, reach: Reach) -> Result<Grouping> {
        let mut grouping = Grouping::default();
        if let Some((searcher, query)) = self.view.searcher.as_ref().zip(self.query.for_index(TEXT, reach)?) {
            let searched = catch_unwind(AssertUnwindSafe(|| grouping.add_matches(searcher, &*query)));
            if let Err(failure) = searched.unwrap_or_else(|_| Err(anyhow!("the index made a search panic"))) {
                if failure
                    .downcast_ref()
                    .is_some_and(|error| matches!(error, tantivy::TantivyError::InvalidArgument(_)))
                {
                    return Err(
                        crate::failure::invalid("That search is too complex. Try fewer or shorter words.").into()
                    );
                }
                tracing::warn!("the index is damaged, and will be rebuilt");
                self.core.index.report_damage();
                self.core.bus.send(Notice::Progressed);
                self.view = View::default();
            }
        }
        // What is not indexed yet is simply read. During a first sync, that is only the newest of it.
        let latest = events::latest(db)?;
        for stage in [Stage::Conversation, Stage::Tools].into_iter().filter(|_| reach != Reach::WordStarts) {
            let indexed = self.view.watermarks[stage as usize];
            self.complete &= latest - indexed <= SCANNED_BACKLOG;
            for entry in indexer::entries(db, stage, indexed.max(latest - SCANNED_BACKLOG), latest)? {
                grouping.add(entry.session, entry.event, 0.0);
            }
        }
        Ok(grouping)
    }

    fn verify(
        &mut self,
        blocks: &mut BlockReader,
        criteria: &Criteria,
        session: i64,
        events: impl Iterator<Item = i64>,
        inside_words: bool,
    ) -> Result<Option<Found>> {
        if self.passed.contains(&session) {
            return Ok(None);
        }
        let Some(session) = sessions::find(blocks.db, session)? else { return Ok(None) };
        let representative = sessions::representative(blocks.db, &session)?;
        if !criteria.admits(&representative) {
            self.passed.insert(session.id);
            return Ok(None);
        }
        for event in events {
            if self.refuted.insert(event)
                && let Some(best) = self.match_event(blocks, event, inside_words)?
            {
                self.passed.insert(session.id);
                return Ok(Some(Found { session, representative, best }));
            }
        }
        Ok(None)
    }

    fn match_event(&self, blocks: &mut BlockReader, event: i64, inside_words: bool) -> Result<Option<Match>> {
        let sql = "SELECT kind, block, offset, payload FROM events WHERE id = ? AND until IS NULL";
        type Stored = (i64, Option<i64>, Option<u32>, Option<Json<TitlePayload>>);
        Ok(match blocks.db.first::<Stored>(sql, [event], |row| row.try_into())? {
            Some((kind, Some(block), Some(offset), _)) => match blocks.readable(Place { block, offset }) {
                Ok(message) => self.matcher.in_message(&message, kind == MESSAGE_RETRACT, inside_words),
                Err(failure) if failure.is::<threadkeep_model::ErrorCode>() => None,
                Err(failure) => return Err(failure),
            },
            Some((.., Some(Json(payload)))) => self.matcher.in_title(&payload.title, inside_words),
            _ => None,
        })
    }
}
