//! The `search` method: across sessions through the index, or within one by reading it.

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::api::{SearchHit, SearchPage, SearchParams};
use threadkeep_model::{Lifecycle, Target};

use super::{page_size, resolve, trim_to_page};
use crate::Client;
use crate::library::Core;
use crate::search::{Found, Match, Matcher, Query, Walk};
use crate::store::blocks::BlockReader;
use crate::store::listing::Criteria;
use crate::store::messages::Messages;
use crate::store::sessions::{self, Session};
use crate::store::{events, workspaces};

pub const SEARCHED_LIFECYCLES: &[Lifecycle] = &[Lifecycle::Active, Lifecycle::Archived];
const ROWS_PER_QUERY: u32 = 500;

pub fn search(Client { core, .. }: &Client, params: SearchParams) -> Result<SearchPage> {
    let (query, size) = (Query::parse(&params.query)?, page_size(params.limit, 50, 200));
    let (hits, next, complete) = match &params.target {
        Some(target) => within(core, target, &query, &params, size).map(|(hits, next)| (hits, next, true))?,
        None => across(core, &query, &params, size)?,
    };
    Ok(SearchPage { hits, next, complete, terms: query.terms.into_iter().map(|term| term.text).collect() })
}

/// The cursor lists the sessions already returned, so that no page repeats or skips one when ranks shift.
fn across(
    core: &Core,
    query: &Query,
    params: &SearchParams,
    size: u32,
) -> Result<(Vec<SearchHit>, Option<String>, bool)> {
    let seal = core.seal(&("search", &params.query, &params.filter))?;
    let start = (Vec::new(), params.inside_words == Some(true));
    let (mut returned, inside_words): (Vec<i64>, bool) = seal.open_optional(params.cursor.as_deref())?.unwrap_or(start);
    let mut walk = Walk::new(core, query, &returned, inside_words)?;
    core.store.read(|db| {
        let criteria = Criteria::new(db, &params.filter, SEARCHED_LIFECYCLES)?;
        let mut found = walk.find(db, &criteria, size as usize + 1)?;
        let has_more = trim_to_page(&mut found, size);
        returned.extend(found.iter().map(|found| found.session.id));
        let next = has_more.then(|| seal.close(&(&returned, walk.inside_words))).transpose()?;
        let hits =
            found.into_iter().map(|Found { session, representative, best }| hit(db, &session, &representative, best));
        Ok((hits.collect::<Result<_>>()?, next, walk.complete))
    })
}

fn within(
    core: &Core,
    target: &Target,
    query: &Query,
    params: &SearchParams,
    size: u32,
) -> Result<(Vec<SearchHit>, Option<String>)> {
    resolve::reading(core, target, |db, session| {
        let seal = core.seal(&("search within", &session.key, session.storage_generation, &params.query))?;
        let (snapshot, mut below) =
            seal.open_optional(params.cursor.as_deref())?.unwrap_or((events::latest(db)?, i64::MAX));
        let (messages, matcher) = (Messages::at(db, session.id, snapshot).without_context(), Matcher::new(query)?);
        let (mut blocks, representative) = (BlockReader::new(db), sessions::representative(db, session)?);
        let mut hits = Vec::new();
        loop {
            let rows = messages.before(below, ROWS_PER_QUERY)?;
            if rows.is_empty() || query.terms.is_empty() {
                return Ok((hits, None));
            }
            for row in rows {
                if let Some(found) = matcher.in_message(&blocks.readable(row.place)?, row.retracted, true) {
                    if hits.len() == size as usize {
                        return Ok((hits, Some(seal.close(&(snapshot, below))?)));
                    }
                    hits.push(hit(db, session, &representative, found)?);
                }
                below = row.ord;
            }
        }
    })
}

fn hit(db: &Connection, session: &Session, representative: &Session, found: Match) -> Result<SearchHit> {
    let (message_id, place) = found.message.unzip();
    Ok(SearchHit {
        target_key: session.key.clone(),
        target: session.target(),
        title: session.shown_title(),
        agent: session.agent,
        workspace_id: workspaces::public_id(representative.workspace),
        lifecycle: representative.lifecycle,
        updated_at: session.updated_at,
        message_id,
        place,
        snippet: found.snippet,
        highlights: found.highlights,
        parent: session.subagent_parent().map(|parent| sessions::get(db, parent)).transpose()?.map(|parent| parent.key),
    })
}
