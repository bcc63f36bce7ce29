//! Search across sessions: the best hit of each, by relevance or by date.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::judge::{Judge, all_events};
use super::{Match, Proposer, Reach, Request};
use crate::api::SearchOrder;
use crate::store::Sql;
use crate::store::listing::Criteria;
use crate::store::sessions::Session;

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
        let mut judge = Judge::new(self, proposer, &position.returned)?;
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
                judge.reconsider();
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
