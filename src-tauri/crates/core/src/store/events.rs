//! Appending to the event log. An event is never changed, except to note which later one replaced it.

use anyhow::Result;
use rusqlite::{Connection, params};
use threadkeep_model::{Message, MessageKind, PartKind};
use xxhash_rust::xxh3::Xxh3Default;

use super::body::Place;
use super::{Sql, Tx};

// The values of `events.kind`. A prompt's `message/complete` is also its `turn/start`.
pub const MESSAGE_COMPLETE: i64 = 0;
pub const MESSAGE_UPSERT: i64 = 1;
pub const MESSAGE_RETRACT: i64 = 2;
pub const TURN_END: i64 = 3;
pub const SESSION_TITLE: i64 = 4;
pub const SESSION_CONFIG: i64 = 5;

/// The values of `events.message_kind`, by position. Stored, so only ever add to the end.
const MESSAGE_KINDS: [MessageKind; 9] = {
    use MessageKind::*;
    [Prompt, Instruction, Reply, ToolOutput, Command, Context, Compaction, Interrupt, Failure]
};

/// The distance between the order keys of appended messages, which leaves room for later insertions.
pub const ORDER_STEP: i64 = 1024;

/// Conversation text is indexed before tool text, which is nine tenths of the bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Conversation = 0,
    Tools = 1,
}

impl Stage {
    /// `None` for a message that is not searched.
    pub fn of(message: &Message) -> Option<Self> {
        let is_talk = message.parts.iter().any(|part| matches!(part.kind, PartKind::Text | PartKind::Reasoning));
        (message.kind != MessageKind::Context).then_some(if is_talk { Self::Conversation } else { Self::Tools })
    }
}

/// All that the log records of a message besides its body.
#[derive(Debug, Clone, Copy)]
pub struct Outline {
    pub subject: i64,
    pub kind: MessageKind,
    /// Of the content alone, so that an imported twin's messages match despite new ids.
    pub digest: i64,
    stage: Option<Stage>,
    /// Only of prompts, which are what activity by date goes by.
    at: Option<i64>,
}

impl Outline {
    pub fn of(message: &Message) -> Self {
        let mut digest = Xxh3Default::new();
        digest.update(message.kind.name().as_bytes());
        for part in &message.parts {
            for field in [part.kind.name(), part.name.as_deref().unwrap_or_default(), &part.text] {
                digest.update(&(field.len() as u64).to_le_bytes());
                digest.update(field.as_bytes());
            }
            digest.update(&[u8::from(part.is_error)]);
        }
        let stage = Stage::of(message);
        let at = message.at.filter(|_| message.kind == MessageKind::Prompt).map(super::sessions::plausible_time);
        Self { subject: subject(&message.id), kind: message.kind, digest: digest.digest().cast_signed(), stage, at }
    }
}

pub fn subject(message_id: &str) -> i64 {
    crate::ids::hash(message_id)
}

pub fn kind_code(kind: MessageKind) -> i64 {
    (0..).zip(MESSAGE_KINDS).find(|&(_, known)| known == kind).expect("every kind has a code").0
}

pub fn kind_of(code: i64) -> Option<MessageKind> {
    MESSAGE_KINDS.get(usize::try_from(code).ok()?).copied()
}

/// The newest sequence number in the library.
pub fn latest(db: &Connection) -> Result<i64> {
    Ok(db.maybe("SELECT seq FROM sqlite_sequence WHERE name = 'events'", [])?.unwrap_or(0))
}

/// Appends `message/complete`, or `message/upsert` if it `replaces` an event.
pub fn put_message(
    tx: &Tx,
    session: i64,
    outline: Outline,
    ord: i64,
    place: Place,
    replaces: Option<i64>,
) -> Result<()> {
    let kind = if replaces.is_some() { MESSAGE_UPSERT } else { MESSAGE_COMPLETE };
    let Outline { subject, digest, at, .. } = outline;
    let (stage, message_kind) = (outline.stage.map(|stage| stage as i64), kind_code(outline.kind));
    tx.run(
        "INSERT INTO events (session, kind, subject, replaces, stage, ord, message_kind, digest, block, offset, at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![session, kind, subject, replaces, stage, ord, message_kind, digest, place.block, place.offset, at],
    )?;
    close(tx, replaces).map(drop)
}

/// Retracts, revives or reorders the message of `event`, keeping its body.
pub fn restate_message(tx: &Tx, event: i64, ord: i64, retracted: bool) -> Result<()> {
    tx.run(
        "INSERT INTO events (session, kind, subject, replaces, stage, ord, message_kind, digest, block, offset, at)
         SELECT session, ?, subject, id, stage, ?, message_kind, digest, block, offset, at FROM events WHERE id = ?",
        [if retracted { MESSAGE_RETRACT } else { MESSAGE_UPSERT }, ord, event],
    )?;
    close(tx, Some(event)).map(drop)
}

/// An event that is not a message. It replaces the last one of its kind and subject.
pub struct Note<'a> {
    pub kind: i64,
    pub subject: i64,
    pub payload: &'a str,
    pub origin: Option<&'a str>,
    pub stage: Option<Stage>,
}

/// Returns the event's sequence number.
pub fn put_note(tx: &Tx, session: i64, note: &Note) -> Result<i64> {
    let Note { kind, subject, payload, origin, stage } = *note;
    let replaces: Option<i64> = tx.maybe(
        "SELECT id FROM events WHERE session = ? AND subject = ? AND kind = ? ORDER BY id DESC LIMIT 1",
        [session, subject, kind],
    )?;
    tx.run(
        "INSERT INTO events (session, kind, subject, replaces, stage, payload, origin) VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![session, kind, subject, replaces, stage.map(|stage| stage as i64), payload, origin],
    )?;
    close(tx, replaces)
}

/// The payload of the note that held at a snapshot.
pub fn note(db: &Connection, session: i64, kind: i64, subject: i64, snapshot: i64) -> Result<Option<String>> {
    db.maybe(
        "SELECT payload FROM events WHERE session = ? AND subject = ? AND kind = ? AND id <= ?
         ORDER BY id DESC LIMIT 1",
        [session, subject, kind, snapshot],
    )
}

/// Ends `replaced` at the event just appended, and returns that event.
fn close(tx: &Tx, replaced: Option<i64>) -> Result<i64> {
    let appended = tx.last_insert_rowid();
    if let Some(replaced) = replaced {
        tx.run("UPDATE events SET until = ? WHERE id = ?", [appended, replaced])?;
    }
    Ok(appended)
}
