//! The search methods: across sessions, and within one.

use std::time::Duration;

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::Lifecycle;

use super::{page_size, resolve};
use crate::Client;
use crate::api::*;
use crate::library::Core;
use crate::search::{Found, Match, Matcher, Places, Position, Proposer, Query, Reach, Request, Shortlist, Walk};
use crate::store::blocks::BlockReader;
use crate::store::listing::Criteria;
use crate::store::messages::Messages;
use crate::store::sessions::{self, Session};
use crate::store::{events, workspaces};

const SEARCHED_LIFECYCLES: &[Lifecycle] = &[Lifecycle::Active, Lifecycle::Archived];
const ROWS_PER_QUERY: u32 = 500;
const PATTERN_PATIENCE: Duration = Duration::from_millis(120);
const MOST_FINDS: usize = 5000;

pub fn search(Client { core, .. }: &Client, params: SearchParams) -> Result<SearchPage> {
    let size = page_size(params.limit, 50, 200) as usize;
    match &params.target {
        Some(target) => {
            let proposer = Proposer::new(core);
            resolve::reading(core, target, |db, session| within(core, db, proposer, session, &params, size))
        }
        None => across(core, &params, size),
    }
}

/// Every session that a search finds, however long that takes.
pub fn find_all(core: &Core, typed: &str, options: &SearchOptions, filter: &SessionFilter) -> Result<Vec<Found>> {
    let mut proposer = Proposer::new(core);
    core.store.read(|db| {
        let request = interpret(db, &mut proposer, typed, options, filter)?;
        Ok(walk(db, &request, usize::MAX)?.run(&mut proposer, Position::start(options.inside_words == Some(true)))?.0)
    })
}

pub fn find_in_session(client: &Client, params: FindInSession) -> Result<Finds> {
    let proposer = Proposer::new(&client.core);
    resolve::reading(&client.core, &params.target, |db, session| {
        let places = Places { tool_output: params.tool_output != Some(false), ..Places::ALL };
        let (query, rows) = (Query::phrase(&params.text)?, Messages::now(db, session.id).without_context().all()?);
        let (matcher, mut blocks) = (Matcher::new(&query, places)?, BlockReader::new(db));
        let mut finds = Finds { matches: Vec::new(), total: 0, messages: rows.len() as u32 };
        let shortlist = proposer.shortlist(db, session, &query)?;
        for (index, row) in (0..).zip(&rows).filter(|(_, row)| !query.terms.is_empty() && shortlist.has(row.event)) {
            let message = blocks.readable(row.place)?;
            for place in matcher.every_place(&message, row.retracted) {
                finds.total += 1;
                if finds.matches.len() < MOST_FINDS {
                    finds.matches.push(Find { message_id: message.id.clone(), index, place });
                }
            }
        }
        Ok(finds)
    })
}

fn walk<'a>(db: &'a Connection, request: &'a Request, limit: usize) -> Result<Walk<'a>> {
    let criteria = Criteria::new(db, &request.filter, SEARCHED_LIFECYCLES)?;
    Ok(Walk {
        db,
        request,
        criteria,
        order: SearchOrder::Relevance,
        limit,
        patience: None,
        may_look_inside_words: true,
    })
}

/// A pasted command line has dashes that exclude nothing. If it stands somewhere as typed, that is what was meant.
fn interpret(
    db: &Connection,
    proposer: &mut Proposer,
    typed: &str,
    options: &SearchOptions,
    filter: &SessionFilter,
) -> Result<Request> {
    let request = Request::parse(db, typed, options, filter)?;
    if request.has_exclusions() {
        let literal = Request::literal(typed, options, filter)?;
        let exact = Request {
            matcher: Matcher::new(&Query::phrase(typed)?, Places::ALL)?,
            query: Query::phrase(typed)?,
            ..Request::literal(typed, options, filter)?
        };
        if !(Walk { may_look_inside_words: false, ..walk(db, &exact, 1)? })
            .run(proposer, Position::default())?
            .0
            .is_empty()
        {
            return Ok(literal);
        }
    }
    Ok(request)
}

fn across(core: &Core, params: &SearchParams, size: usize) -> Result<SearchPage> {
    let seal = core.seal(&("search", &params.query, &params.options, &params.filter, params.order))?;
    let position = seal
        .open_optional(params.cursor.as_deref())?
        .unwrap_or(Position::start(params.options.inside_words == Some(true)));
    let mut proposer = Proposer::new(core);
    core.store.read(|db| {
        let request = interpret(db, &mut proposer, &params.query, &params.options, &params.filter)?;
        let order = params.order.unwrap_or(SearchOrder::Relevance);
        let (found, next) = Walk { order, patience: Some(PATTERN_PATIENCE), ..walk(db, &request, size)? }
            .run(&mut proposer, position)?;
        let hits = found.into_iter().map(|found| hit(db, &found.session, &found.representative, found.best));
        let next = next.map(|position| seal.close(&position)).transpose()?;
        Ok(page(hits.collect::<Result<_>>()?, next, proposer.is_complete, request, params))
    })
}

fn within(
    core: &Core,
    db: &Connection,
    proposer: Proposer,
    session: &Session,
    params: &SearchParams,
    size: usize,
) -> Result<SearchPage> {
    let seal =
        core.seal(&("search within", &session.key, session.storage_generation, &params.query, &params.options))?;
    let (snapshot, mut below) =
        seal.open_optional(params.cursor.as_deref())?.unwrap_or((events::latest(db)?, i64::MAX));
    let (messages, request) = (
        Messages::at(db, session.id, snapshot).without_context(),
        Request::literal(&params.query, &params.options, &params.filter)?,
    );
    let (mut blocks, representative) = (BlockReader::new(db), sessions::representative(db, session)?);
    // The index knows only the messages that stand now.
    let mut proposer = (snapshot == events::latest(db)?).then_some(proposer);
    let (mut shortlist, mut hits) = (Shortlist::default(), Vec::new());
    loop {
        let rows = shortlist.before(&messages, below, ROWS_PER_QUERY)?;
        if request.query.terms.is_empty() {
            return Ok(page(hits, None, true, request, params));
        }
        let is_last = rows.len() < ROWS_PER_QUERY as usize;
        for row in rows {
            if let Some(found) =
                request.matcher.in_message(&blocks.readable(row.place)?, row.retracted, Reach::Anywhere)
            {
                if hits.len() == size {
                    return Ok(page(hits, Some(seal.close(&(snapshot, below))?), true, request, params));
                }
                hits.push(hit(db, session, &representative, found)?);
            }
            below = row.ord;
        }
        if is_last {
            return Ok(page(hits, None, true, request, params));
        }
        // Only now, because a common word fills the page from the newest messages sooner than the index answers.
        if let Some(proposer) = proposer.take() {
            shortlist = proposer.shortlist(db, session, &request.query)?;
        }
    }
}

fn page(
    hits: Vec<SearchHit>,
    next: Option<String>,
    complete: bool,
    request: Request,
    params: &SearchParams,
) -> SearchPage {
    let terms = request.query.terms.into_iter().filter(|_| !request.is_pattern).map(|term| term.text).collect();
    let invalid_regex = params.options.regex == Some(true) && !request.is_pattern && !params.query.is_empty();
    SearchPage { hits, next, complete, terms, invalid_regex }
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
