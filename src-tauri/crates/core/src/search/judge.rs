//! Checks a session's candidates against the stored text, the filters and the exclusions.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use rusqlite::Connection;

use super::candidates::Candidates;
use super::{Found, Match, Matcher, Proposer, Reach, Walk};
use crate::store::blocks::BlockReader;
use crate::store::body::Place;
use crate::store::events::{self, MESSAGE_RETRACT};
use crate::store::titles::TitlePayload;
use crate::store::{Json, Sql, sessions};

pub struct Judge<'a> {
    walk: &'a Walk<'a>,
    blocks: BlockReader<'a>,
    /// For each of the request's conditions, its candidates; `None` where all events have to be read.
    conditions: Vec<Option<HashMap<i64, Candidates>>>,
    /// Sessions that were returned already, or that are ruled out.
    passed: HashSet<i64>,
    refuted: HashSet<i64>,
}

impl<'a> Judge<'a> {
    pub fn new(walk: &'a Walk<'a>, proposer: &mut Proposer, returned: &[i64]) -> Result<Self> {
        let mut conditions = Vec::new();
        for condition in &walk.request.conditions {
            let proposed =
                condition.query.has_words().then(|| proposer.propose(walk.db, &condition.query, Reach::WordStarts));
            conditions.push(proposed.transpose()?.map(|grouping| grouping.by_session()));
        }
        let passed = returned.iter().copied().collect();
        Ok(Self { walk, blocks: BlockReader::new(walk.db), conditions, passed, refuted: HashSet::new() })
    }

    /// For a wider reach, at which an event that did not match before may match.
    pub fn reconsider(&mut self) {
        self.refuted.clear();
    }

    pub fn verify(&mut self, session: i64, events: impl Iterator<Item = i64>, reach: Reach) -> Result<Option<Found>> {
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

pub fn all_events(db: &Connection, session: i64) -> Result<Vec<i64>> {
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
