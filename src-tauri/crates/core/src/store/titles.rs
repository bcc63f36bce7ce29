//! `session/title` events and their projection.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use threadkeep_model::TitleOrigin;

use super::events::{self, Note, SESSION_TITLE, Stage};
use super::{Sql, Tx};

pub const MAX_TITLE_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct TitlePayload {
    pub title: String,
}

/// A title is one line, whoever wrote it.
pub fn clean(title: &str) -> String {
    title.replace(char::is_control, " ").trim().to_owned()
}

/// Appends the event even if the title is the same, and returns the new `TitleSequence`.
pub fn append(tx: &Tx, session: i64, title: &str, origin: Option<TitleOrigin>) -> Result<i64> {
    let payload = serde_json::to_string(&TitlePayload { title: title.to_owned() })?;
    let origin = origin.filter(|_| !title.is_empty()).map(TitleOrigin::name);
    let note = Note { kind: SESSION_TITLE, subject: 0, payload: &payload, origin, stage: Some(Stage::Conversation) };
    let sequence = events::put_note(tx, session, &note)?;
    tx.run(
        "UPDATE sessions SET title = ?1, title_origin = ?2, title_sequence = ?3, title_mark = ?3 WHERE id = ?4",
        params![title, origin, sequence, session],
    )?;
    Ok(sequence)
}

/// Remembers what the source says, so that reading it again changes nothing, and fails any read begun before.
pub fn remember_source(tx: &Tx, session: i64, title: &str, token: Option<&str>) -> Result<()> {
    tx.run(
        "UPDATE sessions SET source_title_hash = ?, source_title_token = ?, revision = revision + 1 WHERE id = ?",
        params![subject(title), token, session],
    )
    .map(drop)
}

/// Stands for a title where its text must not be kept.
pub fn subject(title: &str) -> i64 {
    crate::ids::hash(format!("title\0{title}"))
}

/// An agent's title, which is cut rather than refused when too long.
pub fn from_source(title: &str) -> String {
    clean(title).chars().take(MAX_TITLE_CHARS).collect()
}
