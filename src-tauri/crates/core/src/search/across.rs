//! Search across sessions: the best hit of each, by relevance or by date.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::candidates::Candidates;
use super::proposer::Proposer;
use super::query::Reach;
use super::{Match, Matcher, Request};
use crate::api::SearchOrder;
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::events::{self, MESSAGE_RETRACT};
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

/// Where a search goes on. Listing the sessions returned keeps pages from repeating or skipping one as ranks shift.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Position {
    returned: Vec<i64>,
    pub inside_words: bool,
    /// A scan goes by activity instead, and has done all sessions from this time and id on.
    scanned_from: Option<(i64, i64)>,
}

impl Position {
    pub fn start(inside_words: bool) -> Self {
        Self { inside_words, ..Self::default() }
    }
}

/// One page's walk through the candidates.
pub struct Walk<'a> {
    pub db: &'a Connection,
    pub request: &'a Request,
    pub criteria: Criteria,
    pub order: SearchOrder,
    pub limit: usize,
    /// A scan for a regular expression returns what it has after this long, so that results stream.
    pub patience: Option<Duration>,
    pub may_look_inside_words: bool,
}

impl Walk<'_> {
    /// Returns the hits, and where to go on if there may be more.
    pub fn run(&self, proposer: &mut Proposer, position: Position) -> Result<(Vec<Found>, Option<Position>)> {
        let mut conditions = Vec::new();
        for condition in &self.request.conditions {
            let proposed =
                condition.query.has_words().then(|| proposer.propose(self.db, &condition.query, Reach::WordStarts));
            conditions.push(proposed.transpose()?.map(|grouping| grouping.by_session()));
        }
        let passed = position.returned.iter().copied().collect();
        let mut judge =
            Judge { walk: self, blocks: BlockReader::new(self.db), conditions, passed, refuted: HashSet::new() };
        match self.request {
            Request { query, has_syntax: false, is_pattern: false, .. } if query.terms.is_empty() => {
                Ok((Vec::new(), None))
            }
            Request { query, is_pattern: false, .. } if query.has_words() => {
                self.look_up(proposer, &mut judge, position)
            }
            _ => self.scan(&mut judge, position),
        }
    }

    fn look_up(
        &self,
        proposer: &mut Proposer,
        judge: &mut Judge,
        mut position: Position,
    ) -> Result<(Vec<Found>, Option<Position>)> {
        let (query, mut found) = (&self.request.query, Vec::new());
        for reach in [Reach::Exact, Reach::WordStarts, Reach::Anywhere] {
            let is_by_date = self.order == SearchOrder::Date;
            let is_asked = match reach {
                Reach::Exact => !is_by_date,
                Reach::WordStarts if is_by_date => !position.inside_words,
                Reach::WordStarts => query.widens_to_word_starts(),
                Reach::Anywhere => {
                    position.inside_words |=
                        self.may_look_inside_words && position.returned.is_empty() && found.is_empty();
                    position.inside_words
                }
            };
            // With one term, the first two reaches ask the same of the text.
            if reach == Reach::Anywhere || query.terms.len() > 1 {
                judge.refuted.clear();
            }
            let mut ranked = if is_asked { proposer.propose(self.db, query, reach)?.ranked() } else { Vec::new() };
            if is_by_date && !ranked.is_empty() {
                let times: HashMap<i64, i64> =
                    self.db.all("SELECT id, updated_at FROM sessions", [], |row| row.try_into())?.into_iter().collect();
                ranked.sort_by_key(|candidates| {
                    std::cmp::Reverse((times.get(&candidates.session).copied(), candidates.session))
                });
            }
            for mut candidates in ranked {
                let Some(hit) = judge.verify(candidates.session, candidates.events(), reach)? else {
                    continue;
                };
                if found.len() == self.limit {
                    position.returned.extend(found.iter().map(|found: &Found| found.session.id));
                    return Ok((found, Some(position)));
                }
                found.push(hit);
            }
        }
        Ok((found, None))
    }

    fn scan(&self, judge: &mut Judge, mut position: Position) -> Result<(Vec<Found>, Option<Position>)> {
        let (began, mut found) = (Instant::now(), Vec::new());
        let sql =
            "SELECT updated_at, id FROM sessions WHERE (updated_at, id) < (?, ?) ORDER BY updated_at DESC, id DESC";
        for (updated_at, session) in
            self.db.all(sql, position.scanned_from.unwrap_or((i64::MAX, 0)), |row| row.try_into())?
        {
            let hit = judge.verify(session, all_events(self.db, session)?.into_iter(), Reach::Anywhere)?;
            if hit.is_some() && found.len() == self.limit {
                return Ok((found, Some(position)));
            }
            found.extend(hit);
            position.scanned_from = Some((updated_at, session));
            if self.request.is_pattern && self.patience.is_some_and(|patience| began.elapsed() > patience) {
                return Ok((found, Some(position)));
            }
        }
        Ok((found, None))
    }
}

/// Decides from the stored text whether a session is a hit.
struct Judge<'a> {
    walk: &'a Walk<'a>,
    blocks: BlockReader<'a>,
    /// For each of the request's conditions, its candidates; `None` where all events have to be read.
    conditions: Vec<Option<HashMap<i64, Candidates>>>,
    /// Sessions that were returned already, or that are ruled out.
    passed: HashSet<i64>,
    refuted: HashSet<i64>,
}

impl Judge<'_> {
    fn verify(&mut self, session: i64, events: impl Iterator<Item = i64>, reach: Reach) -> Result<Option<Found>> {
        let Walk { db, request, criteria, .. } = self.walk;
        let Some(session) =
            (!self.passed.contains(&session)).then(|| sessions::find(db, session)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let representative = sessions::representative(db, &session)?;
        if !criteria.admits(db, &representative)? {
            self.passed.insert(session.id);
            return Ok(None);
        }
        // With only filters typed, every session that they leave is a hit.
        let best = match request.query.terms.is_empty() && !request.is_pattern {
            true => session.listed.then(|| Match::of_session(&session.preview)),
            false => first_match(
                &mut self.blocks,
                &request.matcher,
                events.filter(|&event| self.refuted.insert(event)),
                reach,
            )?,
        };
        let Some(best) = best else { return Ok(None) };
        self.passed.insert(session.id);
        for (condition, candidates) in request.conditions.iter().zip(&mut self.conditions) {
            let events = match candidates {
                Some(candidates) => {
                    candidates.remove(&session.id).map(|mut own| own.events().collect()).unwrap_or_default()
                }
                None => all_events(db, session.id)?,
            };
            if first_match(&mut self.blocks, &condition.matcher, events.into_iter(), Reach::WordStarts)?.is_some()
                != condition.is_wanted
            {
                return Ok(None);
            }
        }
        Ok(Some(Found { session, representative, best }))
    }
}

fn all_events(db: &Connection, session: i64) -> Result<Vec<i64>> {
    db.column("SELECT id FROM events WHERE session = ? AND stage IS NOT NULL AND until IS NULL ORDER BY id", [session])
}

fn first_match(
    blocks: &mut BlockReader,
    matcher: &Matcher,
    events: impl Iterator<Item = i64>,
    reach: Reach,
) -> Result<Option<Match>> {
    let sql = "SELECT kind, message_kind, block, offset, payload FROM events WHERE id = ? AND until IS NULL";
    type Stored = (i64, Option<i64>, Option<i64>, Option<u32>, Option<Json<TitlePayload>>);
    for event in events {
        let found = match blocks.db.first::<Stored>(sql, [event], |row| row.try_into())? {
            Some((_, Some(code), ..)) if !events::kind_of(code).is_some_and(|kind| matcher.looks_at(kind)) => None,
            Some((kind, _, Some(block), Some(offset), _)) => match blocks.readable(Place { block, offset }) {
                Ok(message) => matcher.in_message(&message, kind == MESSAGE_RETRACT, reach),
                // One damaged block must not end the search.
                Err(failure) if failure.is::<threadkeep_model::ErrorCode>() => None,
                Err(failure) => return Err(failure),
            },
            Some((.., Some(Json(payload)))) => matcher.in_title(&payload.title, reach),
            _ => None,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
