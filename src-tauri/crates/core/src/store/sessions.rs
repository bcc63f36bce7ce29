//! The `sessions` row.

use anyhow::Result;
use rusqlite::{Connection, Params, Row, params};
use threadkeep_model::api::Relation;
use threadkeep_model::{Agent, ErrorCode, Lifecycle, SessionRef, Target, TitleOrigin, Usage, text};

use super::{Named, Sql, Tx, titles};
use crate::ids;

const FALLBACK_TITLE_CHARS: usize = 80;
/// Ends the climb from subagents and twins, should their links form a cycle.
pub const MAX_NESTING: usize = 16;

const COLUMNS: &str = "id, key, agent, canonical_id, identity, address, missing, revision, file_generation,
    storage_generation, settled, title, title_origin, title_sequence, source_owns_title, source_title_token,
    source_title_hash, preview, project, model, topic_id, prompts, input_tokens, cached_tokens, output_tokens,
    problems, created_at, updated_at, workspace, position, pinned, lifecycle, lifecycle_generation, lifecycle_mark,
    placement_mark, pin_mark, title_mark, relation, parent, parent_call, successor, superseded, listed, rank, bytes";

/// See `schema.sql` for what the fields mean.
#[derive(Debug, Clone)]
pub struct Session {
    pub id: i64,
    pub key: String,
    pub agent: Agent,
    pub canonical_id: Option<String>,
    pub identity: Option<String>,
    pub address: Option<String>,
    pub missing: bool,
    pub revision: i64,
    pub file_generation: i64,
    pub storage_generation: i64,
    pub settled: bool,
    pub title: String,
    pub title_origin: Option<TitleOrigin>,
    pub title_sequence: i64,
    pub source_owns_title: bool,
    pub source_title_token: Option<String>,
    pub source_title_hash: Option<i64>,
    pub preview: String,
    pub project: Option<String>,
    pub model: Option<String>,
    pub topic_id: Option<String>,
    pub prompts: u32,
    pub usage: Usage,
    pub problems: u32,
    pub created_at: i64,
    pub updated_at: i64,
    pub workspace: i64,
    pub position: Option<i64>,
    pub pinned: bool,
    pub lifecycle: Lifecycle,
    pub lifecycle_generation: i64,
    pub lifecycle_mark: i64,
    pub placement_mark: i64,
    pub pin_mark: i64,
    pub title_mark: i64,
    pub relation: Option<Relation>,
    pub parent: Option<i64>,
    pub parent_call: Option<String>,
    pub successor: Option<i64>,
    pub superseded: bool,
    pub listed: bool,
    pub rank: i64,
    pub bytes: i64,
}

impl Session {
    pub fn session_ref(&self) -> Option<SessionRef> {
        self.canonical_id.as_ref().map(SessionRef::local)
    }

    pub fn target(&self) -> Target {
        self.session_ref()
            .map_or_else(|| Target { session_path: self.address.clone(), ..Target::default() }, Target::by_ref)
    }

    /// Empty only when there is neither a title nor any text.
    pub fn shown_title(&self) -> String {
        if self.title.is_empty() { text::one_line(&self.preview, FALLBACK_TITLE_CHARS) } else { self.title.clone() }
    }

    /// Whether the agent's own record, and not our log, is the title's authority.
    pub fn title_is_in_source(&self) -> bool {
        self.source_owns_title && self.canonical_id.is_none() && !self.missing
    }

    pub fn title_version(&self) -> Option<String> {
        if self.title_is_in_source() { self.source_title_token.clone() } else { Some(self.title_sequence.to_string()) }
    }

    pub fn is_new_source_title(&self, title: &str) -> bool {
        self.source_title_hash.unwrap_or(titles::subject("")) != titles::subject(title)
    }

    /// A new token with the same text is a same-value save. A first token may come from a mere snapshot.
    pub fn is_new_source_token(&self, token: Option<&str>) -> bool {
        token.zip(self.source_title_token.as_deref()).is_some_and(|(now, before)| now != before)
    }

    pub fn has_chosen_title(&self) -> bool {
        self.title_origin.is_some_and(is_chosen)
    }

    /// A session's messages have one writer: its source, or else our runtime.
    pub fn can_chat(&self) -> bool {
        self.identity.is_none() && self.relation != Some(Relation::Subagent)
    }

    pub fn subagent_parent(&self) -> Option<i64> {
        self.parent.filter(|_| self.relation == Some(Relation::Subagent))
    }
}

fn from_row(row: &Row) -> rusqlite::Result<Session> {
    let mut columns = 0..;
    macro_rules! next {
        () => {
            row.get(columns.next().unwrap_or_default())?
        };
        (named) => {
            row.get::<_, Named<_>>(columns.next().unwrap_or_default())?.0
        };
        (optional named) => {
            row.get::<_, Option<Named<_>>>(columns.next().unwrap_or_default())?.map(|named| named.0)
        };
    }
    Ok(Session {
        id: next!(),
        key: next!(),
        agent: next!(named),
        canonical_id: next!(),
        identity: next!(),
        address: next!(),
        missing: next!(),
        revision: next!(),
        file_generation: next!(),
        storage_generation: next!(),
        settled: next!(),
        title: next!(),
        title_origin: next!(optional named),
        title_sequence: next!(),
        source_owns_title: next!(),
        source_title_token: next!(),
        source_title_hash: next!(),
        preview: next!(),
        project: next!(),
        model: next!(),
        topic_id: next!(),
        prompts: next!(),
        usage: Usage {
            input: i64::unsigned_abs(next!()),
            cached: i64::unsigned_abs(next!()),
            output: i64::unsigned_abs(next!()),
        },
        problems: next!(),
        created_at: next!(),
        updated_at: next!(),
        workspace: next!(),
        position: next!(),
        pinned: next!(),
        lifecycle: next!(named),
        lifecycle_generation: next!(),
        lifecycle_mark: next!(),
        placement_mark: next!(),
        pin_mark: next!(),
        title_mark: next!(),
        relation: next!(optional named),
        parent: next!(),
        parent_call: next!(),
        successor: next!(),
        superseded: next!(),
        listed: next!(),
        rank: next!(),
        bytes: next!(),
    })
}

/// `clause` is what follows WHERE.
pub fn select(db: &Connection, clause: &str, params: impl Params) -> Result<Vec<Session>> {
    db.all(&format!("SELECT {COLUMNS} FROM sessions WHERE {clause}"), params, from_row)
}

pub fn find(db: &Connection, id: i64) -> Result<Option<Session>> {
    Ok(select(db, "id = ?", [id])?.pop())
}

pub fn get(db: &Connection, id: i64) -> Result<Session> {
    Ok(find(db, id)?.ok_or(ErrorCode::TargetNotFound)?)
}

pub fn by_key(db: &Connection, key: &str) -> Result<Option<Session>> {
    Ok(select(db, "key = ?", [key])?.pop())
}

pub fn by_identity(db: &Connection, identity: &str) -> Result<Option<Session>> {
    Ok(select(db, "identity = ?", [identity])?.pop())
}

pub fn subagents(db: &Connection, parent: i64) -> Result<Vec<Session>> {
    select(db, "parent = ? AND relation = 'subagent'", [parent])
}

/// The row that stands for a session in lists: a subagent's parent, a superseded twin's successor, or itself.
pub fn representative(db: &Connection, session: &Session) -> Result<Session> {
    climb(db, session, |session| {
        let above = session.subagent_parent().or(session.successor.filter(|_| session.superseded));
        above.filter(|_| session.lifecycle != Lifecycle::Trashed)
    })
}

/// Follows a link between sessions to its end.
pub fn climb(db: &Connection, session: &Session, link: impl Fn(&Session) -> Option<i64>) -> Result<Session> {
    let mut current = session.clone();
    for _ in 0..MAX_NESTING {
        let Some(above) = link(&current) else { break };
        current = get(db, above)?;
    }
    Ok(current)
}

/// Subagents and hidden twins, which hold parts of the same conversation.
pub fn dependants(db: &Connection, session: i64) -> Result<Vec<Session>> {
    select(db, "(parent = ?1 AND relation = 'subagent') OR (successor = ?1 AND superseded)", [session])
}

/// A person gave the title, or asked for it.
pub fn is_chosen(origin: TitleOrigin) -> bool {
    matches!(origin, TitleOrigin::Manual | TitleOrigin::Requested)
}

/// Between 1970 and 9999. Other times are nonsense, and would overflow a session's rank.
pub fn plausible_time(unix_milliseconds: i64) -> i64 {
    unix_milliseconds.clamp(0, 253_402_214_400_000)
}

/// An empty session that a source will feed.
pub fn create_linked(tx: &Tx, agent: Agent, identity: &str, address: &str) -> Result<i64> {
    tx.run(
        "INSERT INTO sessions (key, agent, identity, address) VALUES (?, ?, ?, ?)",
        params![ids::random_hex(), agent.name(), identity, address],
    )?;
    Ok(tx.last_insert_rowid())
}

/// An empty session that only the library holds.
pub fn create_canonical(tx: &Tx, agent: Agent, workspace: i64, project: Option<&str>) -> Result<i64> {
    tx.run(
        "INSERT INTO sessions (key, canonical_id, agent, workspace, project, settled, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, 1, ?6, ?6)",
        params![ids::random_hex(), ids::random_hex(), agent.name(), workspace, project, ids::now()],
    )?;
    Ok(tx.last_insert_rowid())
}
