//! What a session's row says about its messages: from the log, or for the time being from a survey.

use anyhow::Result;
use rusqlite::params;
use threadkeep_model::{Message, MessageKind};

use super::blocks::BlockReader;
use super::events::kind_code;
use super::messages::Messages;
use super::{Sql, Tx};

const PREVIEW_CHARS: usize = 200;

/// Brings the preview and the counts in line with the messages.
pub fn project_messages(tx: &Tx, session: i64) -> Result<()> {
    let messages = Messages::now(tx, session);
    let first_content = tx.maybe::<i64>(
        "SELECT subject FROM events WHERE session = ? AND ord IS NOT NULL AND until IS NULL
         AND message_kind NOT IN (?, ?) ORDER BY ord LIMIT 1",
        [session, kind_code(MessageKind::Context), kind_code(MessageKind::Command)],
    )?;
    let opening = match (messages.prompts_after(i64::MIN, 1)?.pop(), first_content) {
        (None, Some(subject)) => messages.find(subject)?,
        (prompt, _) => prompt,
    };
    let opening = opening.map(|row| BlockReader::new(tx).body(row.place)).transpose()?;
    let preview = opening.map(|body| preview(&body.message)).unwrap_or_default();
    tx.run(
        "UPDATE sessions SET preview = ?, prompts = ?, has_content = ? WHERE id = ? AND NOT surveyed",
        params![preview, messages.count_prompts()?, first_content.is_some(), session],
    )
    .map(drop)
}

pub fn preview(opening: &Message) -> String {
    opening.text().trim().chars().take(PREVIEW_CHARS).collect()
}

/// What a survey found of a session's messages.
pub struct Glance {
    pub preview: String,
    pub prompts: u32,
}

/// Lists a session before its messages are stored. Storing some of them changes nothing until [`end_survey`].
pub fn show_glance(tx: &Tx, session: i64, glance: &Glance) -> Result<()> {
    let sql = "UPDATE sessions SET surveyed = 1, has_content = 1, preview = ?, prompts = ? WHERE id = ?";
    tx.run(sql, params![glance.preview, glance.prompts, session]).map(drop)
}

pub fn end_survey(tx: &Tx, session: i64) -> Result<()> {
    let was_surveyed = tx.run("UPDATE sessions SET surveyed = 0 WHERE id = ? AND surveyed", [session])? > 0;
    if was_surveyed { project_messages(tx, session) } else { Ok(()) }
}
