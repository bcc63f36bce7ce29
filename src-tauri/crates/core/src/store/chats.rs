//! What our own runtime writes: prompts, replies, the chosen model and drafts.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use threadkeep_model::api::PartialReply;
use threadkeep_model::{ErrorCode, Message, MessageKind, Part, TurnEnd, TurnStatus, Usage};

use super::blocks::{BlockReader, BlockWriter};
use super::changes::ChangeKind;
use super::events::{self, Note, ORDER_STEP, Outline, SESSION_CONFIG};
use super::messages::{LATEST, Messages};
use super::{Sql, Tx, projection, turns, usage};
use crate::ids;

#[derive(Serialize, Deserialize)]
struct ConfigPayload {
    model: String,
}

/// How a reply ended. The text is shown in its place in the conversation.
pub enum Ending {
    Completed(Option<Usage>),
    Interrupted(&'static str),
    Failed(&'static str),
}

/// Only a choice made here counts; a model named in an agent's file never decides where text is sent.
pub fn model(db: &Connection, session: i64) -> Result<Option<String>> {
    let payload = events::note(db, session, SESSION_CONFIG, 0, LATEST)?;
    Ok(payload.map(|payload| serde_json::from_str::<ConfigPayload>(&payload)).transpose()?.map(|config| config.model))
}

pub fn set_model(tx: &Tx, session: i64, model: &str) -> Result<()> {
    let payload = serde_json::to_string(&ConfigPayload { model: model.to_owned() })?;
    events::put_note(
        tx,
        session,
        &Note { kind: SESSION_CONFIG, subject: 0, payload: &payload, origin: None, stage: None },
    )?;
    tx.run("UPDATE sessions SET model = ? WHERE id = ?", params![model, session]).map(drop)
}

pub fn draft_and_omitted_turns(db: &Connection, session: i64) -> Result<(String, u32)> {
    let sql = "SELECT draft, omitted_turns FROM chats WHERE session = ?";
    Ok(db.first(sql, [session], |row| row.try_into())?.unwrap_or_default())
}

pub fn set_draft(tx: &Tx, session: i64, draft: &str) -> Result<()> {
    let sql = "INSERT INTO chats (session, draft) VALUES (?, ?) ON CONFLICT DO UPDATE SET draft = excluded.draft";
    tx.run(sql, params![session, draft]).map(drop)
}

/// Returns whether that is a change.
pub fn set_omitted_turns(tx: &Tx, session: i64, count: u32) -> Result<bool> {
    tx.run("INSERT OR IGNORE INTO chats (session) VALUES (?)", [session])?;
    let sql = "UPDATE chats SET omitted_turns = ?1 WHERE session = ?2 AND omitted_turns != ?1";
    Ok(tx.run(sql, params![count, session])? > 0)
}

/// Starts a turn, and returns its id.
pub fn add_prompt(tx: &Tx, session: i64, text: &str) -> Result<String> {
    end_reply(tx, session, Ending::Interrupted(""))?;
    let prompt = Message::new(ids::random_hex(), MessageKind::Prompt, Some(ids::now()), vec![Part::text(text)]);
    set_draft(tx, session, "")?;
    append(tx, session, std::slice::from_ref(&prompt)).map(|()| prompt.id)
}

/// Retracts what followed the last prompt, and returns that prompt's id.
pub fn reopen_last_turn(tx: &Tx, session: i64) -> Result<String> {
    end_reply(tx, session, Ending::Interrupted(""))?;
    let messages = Messages::now(tx, session);
    let prompt = messages.prompt_at(i64::MAX)?.ok_or(ErrorCode::NoMessages)?;
    for row in messages.after(prompt.ord, u32::MAX)?.iter().filter(|row| !row.retracted) {
        events::restate_message(tx, row.event, row.ord, true)?;
    }
    let prompt_id = BlockReader::new(tx).body(prompt.place)?.message.id;
    let end = TurnEnd { last_message_id: prompt_id.clone(), prompt_id, status: TurnStatus::Open };
    turns::record(tx, session, &end)?;
    tx.hint(ChangeKind::History, session, None).map(|()| end.prompt_id)
}

pub fn begin_reply(tx: &Tx, session: i64, prompt_id: &str, message_id: &str, model: &str) -> Result<()> {
    let sql = "INSERT INTO replies (session, prompt_id, message_id, model) VALUES (?, ?, ?, ?)";
    tx.run(sql, params![session, prompt_id, message_id, model])?;
    tx.run("UPDATE sessions SET model = ? WHERE id = ?", params![model, session]).map(drop)
}

/// False if the reply was already ended.
pub fn save_reply(tx: &Tx, session: i64, reply: &PartialReply) -> Result<bool> {
    let sql = "UPDATE replies SET text = ?, reasoning = ? WHERE session = ? AND message_id = ?";
    Ok(tx.run(sql, params![reply.text, reply.reasoning, session, reply.message_id])? > 0)
}

/// Moves the running reply, if there is one, into the log, and ends its turn.
pub fn end_reply(tx: &Tx, session: i64, ending: Ending) -> Result<()> {
    let sql = "DELETE FROM replies WHERE session = ? RETURNING prompt_id, message_id, model, text, reasoning";
    let reply = tx.first::<(String, String, String, String, String)>(sql, [session], |row| row.try_into())?;
    let Some((prompt_id, message_id, model, text, reasoning)) = reply else { return Ok(()) };
    let filled = |parts: Vec<Part>| parts.into_iter().filter(|part| !part.text.is_empty()).collect::<Vec<_>>();
    let (at, parts) = (Some(ids::now()), filled(vec![Part::reasoning(reasoning), Part::text(text)]));
    let (status, mark) = match ending {
        Ending::Completed(_) if parts.is_empty() => {
            (TurnStatus::Failed, Some((MessageKind::Failure, "The model sent an empty reply.")))
        }
        Ending::Completed(usage) => {
            usage::record(tx, session, usage.map(|usage| (ids::hash(&message_id), Some(&*model), usage)).into_iter())?;
            (TurnStatus::Completed, None)
        }
        Ending::Interrupted(why) => (TurnStatus::Interrupted, Some((MessageKind::Interrupt, why))),
        Ending::Failed(why) => (TurnStatus::Failed, Some((MessageKind::Failure, why))),
    };
    let reply = (!parts.is_empty())
        .then(|| Message { model: Some(model), ..Message::new(message_id, MessageKind::Reply, at, parts) });
    let mark = mark.map(|(kind, why)| Message::new(ids::random_hex(), kind, at, filled(vec![Part::text(why)])));
    let messages: Vec<_> = reply.into_iter().chain(mark).collect();
    let last_message_id = messages.last().map_or(&prompt_id, |last| &last.id).clone();
    turns::record(tx, session, &TurnEnd { prompt_id, last_message_id, status })?;
    append(tx, session, &messages)
}

/// The sessions, and their keys, in which a reply has begun and not ended.
pub fn replying(db: &Connection) -> Result<Vec<(i64, String)>> {
    db.all("SELECT id, key FROM replies JOIN sessions ON id = session", [], |row| row.try_into())
}

fn append(tx: &Tx, session: i64, messages: &[Message]) -> Result<()> {
    let mut blocks = BlockWriter::default();
    let slots = messages.iter().map(|message| blocks.push(message)).collect::<Result<Vec<_>>>()?;
    let (stored, mut ord) = (blocks.finish()?.store(tx, session)?, Messages::now(tx, session).last_ord()?);
    for (message, slot) in messages.iter().zip(slots) {
        ord += ORDER_STEP;
        events::put_message(tx, session, Outline::of(message), ord, stored.place(slot), None)?;
    }
    projection::project_messages(tx, session)?;
    tx.run("UPDATE sessions SET updated_at = ? WHERE id = ?", [ids::now(), session])?;
    tx.hint(ChangeKind::History, session, None)
}
