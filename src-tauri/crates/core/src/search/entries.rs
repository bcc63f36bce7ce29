//! The events whose text search covers.

use anyhow::Result;
use rusqlite::Connection;

use crate::store::body::Place;
use crate::store::events::Stage;
use crate::store::titles::TitlePayload;
use crate::store::{Json, Sql};

/// An event whose text stands.
pub struct Entry {
    pub event: i64,
    pub session: i64,
    pub text: Text,
}

pub enum Text {
    Title(String),
    Message(Place),
}

pub fn between(db: &Connection, stage: Stage, after: i64, up_to: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT id, session, block, offset, payload FROM events
               WHERE id > ? AND id <= ? AND stage = ? AND until IS NULL";
    db.all(sql, [after, up_to, stage as i64], |row| {
        let text = match row.get(2)? {
            Some(block) => Text::Message(Place { block, offset: row.get(3)? }),
            None => Text::Title(row.get::<_, Json<TitlePayload>>(4)?.0.title),
        };
        Ok(Entry { event: row.get(0)?, session: row.get(1)?, text })
    })
}
