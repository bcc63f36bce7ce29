//! Sessions as lists and results show them.

use anyhow::Result;
use rusqlite::Connection;
use threadkeep_model::Lifecycle;
use threadkeep_model::api::*;

use super::{page_size, resolve, trim_to_page};
use crate::Client;
use crate::keeping::vault;
use crate::library::Core;
use crate::store::listing::{self, Criteria};
use crate::store::sessions::{self, Session};
use crate::store::{Sql, kept, workspaces};

pub fn list_sessions(Client { core, .. }: &Client, params: ListSessions) -> Result<SessionPage> {
    core.store.read(|db| {
        let criteria = Criteria::new(db, &params.filter, &[Lifecycle::Active])?;
        let (order, size) = (params.order.unwrap_or(SessionOrder::Activity), page_size(params.limit, 100, 500));
        let seal = core.seal(&("list", &criteria, order))?;
        let below = seal.open_optional(params.cursor.as_deref())?;
        let mut page = criteria.page(db, order, below, params.offset.unwrap_or(0), size + 1)?;
        let has_more = trim_to_page(&mut page, size);
        let next =
            page.last().filter(|_| has_more).map(|last| seal.close(&listing::sort_key(last, order))).transpose()?;
        Ok(SessionPage { sessions: page.into_iter().map(|session| summary(db, session)).collect::<Result<_>>()?, next })
    })
}

pub fn search_titles(client: &Client, params: SearchTitles) -> Result<SessionPage> {
    let query = params.query.trim().to_lowercase();
    let words: std::collections::BTreeSet<_> = query.split_whitespace().collect();
    client.core.store.read(|db| {
        // SQLite folds the case of ASCII only.
        let sql = "SELECT id, iif(title = '', preview, title) FROM sessions
                   WHERE listed AND lifecycle != 'trashed' ORDER BY updated_at DESC, id DESC";
        let mut found = db.all(sql, [], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, String>(1)?.to_lowercase())))?;
        found.retain(|(_, title)| words.iter().all(|word| title.contains(word)));
        found.sort_by_key(|(_, title)| !title.starts_with(&query));
        found.truncate(page_size(params.limit, 20, 100) as usize);
        let sessions = found.into_iter().map(|(id, _)| summary(db, sessions::get(db, id)?)).collect::<Result<_>>()?;
        Ok(SessionPage { sessions, next: None })
    })
}

pub fn get_session(client: &Client, params: TargetParams) -> Result<SessionSummary> {
    resolve::reading(&client.core, &params.target, |db, session| summary(db, session.clone()))
}

pub fn sessions_called(core: &Core, text: &str) -> Result<Vec<SessionSummary>> {
    core.store.read(|db| {
        let by_id = "length(?1) >= 4 AND (instr(key, ?1) = 1 OR instr(canonical_id, ?1) = 1
                     OR instr(identity, agent || ':' || ?1) = 1)";
        let mut called = sessions::select(db, by_id, [text])?;
        // A subagent's id starts with its parent's.
        if called.iter().any(|session| session.listed) {
            called.retain(|session| session.listed);
        }
        if called.is_empty() && !text.trim().is_empty() {
            let (wanted, title) = (text.to_lowercase(), |session: &Session| session.shown_title().to_lowercase());
            called = sessions::select(db, "listed ORDER BY updated_at DESC", [])?;
            called.retain(|session| title(session).starts_with(&wanted));
            if called.iter().any(|session| title(session) == wanted) {
                called.retain(|session| title(session) == wanted);
            }
        }
        called.into_iter().map(|session| summary(db, session)).collect()
    })
}

pub fn mutation(db: &Connection, session: i64, operation_id: &str) -> Result<Mutation> {
    Ok(mutation_of(&sessions::get(db, session)?, operation_id))
}

pub fn mutation_of(session: &Session, operation_id: &str) -> Mutation {
    Mutation {
        target_key: session.key.clone(),
        operation_id: operation_id.to_owned(),
        lifecycle_generation: session.lifecycle_generation.to_string(),
        title: Some(session.shown_title()),
        title_version: session.title_version(),
        session_ref: session.session_ref(),
    }
}

pub fn failure(session: &Session, error: threadkeep_model::Error) -> Failure {
    Failure { title: Some(session.shown_title()), target: Some(session.target()), error: error.about(&session.key) }
}

pub fn link(session: &Session) -> SessionLink {
    SessionLink { target_key: session.key.clone(), target: session.target(), title: session.shown_title() }
}

pub fn summary(db: &Connection, session: Session) -> Result<SessionSummary> {
    let parent = session.parent.map(|parent| sessions::get(db, parent)).transpose()?;
    let parent = parent.zip(session.relation).map(|(parent, relation)| {
        let SessionLink { target_key, target, title } = link(&parent);
        Parent { relation, target_key, target, title }
    });
    Ok(SessionSummary {
        can_put_back: session.missing && !kept::current(db, vault::owner(db, &session)?.id)?.is_empty(),
        can_chat: session.can_chat(),
        target: session.target(),
        title: session.shown_title(),
        title_version: session.title_version(),
        target_key: session.key,
        agent: session.agent,
        source_path: session.address,
        title_origin: session.title_origin,
        preview: session.preview,
        project: session.project,
        workspace_id: workspaces::public_id(session.workspace),
        topic_id: session.topic_id,
        model: session.model,
        user_messages: session.prompts,
        usage: session.usage,
        bytes: session.bytes.unsigned_abs(),
        created_at: session.created_at,
        updated_at: session.updated_at,
        lifecycle: session.lifecycle,
        lifecycle_generation: session.lifecycle_generation.to_string(),
        pinned: session.pinned,
        source_missing: session.missing,
        problems: session.problems,
        parent,
    })
}
