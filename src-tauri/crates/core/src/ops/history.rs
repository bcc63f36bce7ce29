//! Bounded pages and windows of a conversation. A cursor keeps showing the snapshot that it began in.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use threadkeep_model::ErrorCode;
use threadkeep_model::api::*;

use super::message_view::Viewer;
use super::{page_size, resolve, turns};
use crate::Client;
use crate::failure::invalid;
use crate::library::Core;
use crate::store::blocks::BlockReader;
use crate::store::events;
use crate::store::messages::{MessageRow, Messages};
use crate::store::sessions::Session;

const PAGE_BYTES: usize = 2 << 20;

/// A gap between messages: those from `ord` on are newer than it, the others older.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Position {
    snapshot: i64,
    ord: i64,
    direction: Direction,
    with_context: bool,
}

impl Position {
    fn messages<'a>(&self, db: &'a Connection, session: &Session) -> Messages<'a> {
        let messages = Messages::at(db, session.id, self.snapshot);
        if self.with_context { messages } else { messages.without_context() }
    }
}

pub fn history_page(Client { core, .. }: &Client, params: HistoryPageParams) -> Result<HistoryPage> {
    let HistoryPageParams { target, limit, cursor, include_context } = params;
    let params = HistoryWindowParams { target, cursor, include_context, ..Default::default() };
    let window = window(core, &params, page_size(limit, 100, 500))?;
    Ok(HistoryPage {
        target_key: window.target_key,
        snapshot: window.snapshot,
        messages: window.messages,
        next: window.older,
    })
}

pub fn history_window(client: &Client, params: HistoryWindowParams) -> Result<HistoryWindow> {
    window(&client.core, &params, page_size(params.limit, 32, 100))
}

pub fn locate_message(client: &Client, params: LocateMessage) -> Result<MessageLocation> {
    resolve::reading(&client.core, &params.target, |db, session| {
        let messages = Messages::now(db, session.id).without_context();
        let row = find(&messages, &params.message_id)?;
        let prompt = messages.prompt_at(row.ord)?.filter(|_| !row.retracted);
        let prompt = prompt.map(|prompt| BlockReader::new(db).body(prompt.place)).transpose()?;
        Ok(MessageLocation {
            message_id: params.message_id.clone(),
            snapshot: events::latest(db)?.to_string(),
            index: messages.count_before(row.ord)?,
            total: messages.count_before(i64::MAX)?,
            turn_id: prompt.map(|body| body.message.id),
            retracted: row.retracted,
        })
    })
}

pub fn find(messages: &Messages, message_id: &str) -> Result<MessageRow> {
    let missing = ErrorCode::TargetNotFound.because("That message is not in this conversation.");
    Ok(messages.find(events::subject(message_id))?.ok_or(missing)?)
}

fn window(core: &Core, params: &HistoryWindowParams, size: u32) -> Result<HistoryWindow> {
    resolve::reading(core, &params.target, |db, session| {
        let seal = core.seal(&("history", &session.key, session.storage_generation))?;
        let anchors = [&params.message_id, &params.turn_id, &params.cursor];
        ensure!(anchors.into_iter().flatten().count() < 2, invalid("Give only one of messageId, turnId and cursor."));
        let at = match seal.open_optional(params.cursor.as_deref())? {
            Some(position) => position,
            None => anchor(db, session, params)?,
        };
        let messages = at.messages(db, session);
        let (older_size, bytes) = match at.direction {
            Direction::Older => (size, PAGE_BYTES),
            Direction::Newer => (0, PAGE_BYTES),
            Direction::Around => (size / 2, PAGE_BYTES / 2),
        };
        let mut viewer = Viewer::new(core, session, messages)?;
        let older = side(&mut viewer, &messages.before(at.ord, older_size + 1)?, older_size, bytes)?;
        let newer_size = if at.direction == Direction::Older { 0 } else { size - older.views.len() as u32 };
        let newer = side(&mut viewer, &messages.after(at.ord.saturating_sub(1), newer_size + 1)?, newer_size, bytes)?;

        let cursor = |direction, ord| seal.close(&Position { direction, ord, ..at });
        Ok(HistoryWindow {
            target_key: session.key.clone(),
            snapshot: at.snapshot.to_string(),
            older: older.next_ord.map(|ord| cursor(Direction::Older, ord + 1)).transpose()?,
            newer: newer.next_ord.map(|ord| cursor(Direction::Newer, ord)).transpose()?,
            messages: older.views.into_iter().rev().chain(newer.views).collect(),
        })
    })
}

fn anchor(db: &Connection, session: &Session, params: &HistoryWindowParams) -> Result<Position> {
    let messages = Messages::now(db, session.id);
    let row = match (&params.message_id, &params.turn_id) {
        (Some(message), _) => Some(find(&messages, message)?),
        (_, Some(turn)) => Some(turns::find(&messages, turn)?),
        _ => None,
    };
    let (direction, ord) = match (row, params.direction) {
        (Some(row), Some(Direction::Older)) => (Direction::Older, row.ord + 1),
        (Some(row), direction) => (direction.unwrap_or(Direction::Around), row.ord),
        (None, Some(Direction::Newer)) => (Direction::Newer, i64::MIN),
        (None, _) => (Direction::Older, i64::MAX),
    };
    Ok(Position { snapshot: events::latest(db)?, ord, direction, with_context: params.include_context == Some(true) })
}

/// Messages going away from a position, and the first one left out.
struct Side {
    views: Vec<MessageView>,
    next_ord: Option<i64>,
}

fn side(viewer: &mut Viewer, rows: &[MessageRow], size: u32, mut bytes: usize) -> Result<Side> {
    let mut views = Vec::new();
    for row in rows.iter().take(size as usize) {
        let view = viewer.view(row)?;
        match bytes.checked_sub(view.parts.iter().map(|part| part.text.len()).sum()) {
            Some(left) => bytes = left,
            None => break,
        }
        views.push(view);
    }
    Ok(Side { next_ord: rows.get(views.len()).map(|row| row.ord), views })
}
