//! Turns, and whether each can be forked.

use anyhow::Result;
use threadkeep_model::api::{ListTurns, TurnPage, TurnState, TurnView};
use threadkeep_model::{ErrorCode, text};

use super::{page_size, resolve, trim_to_page};
use crate::Client;
use crate::store::blocks::BlockReader;
use crate::store::messages::{MessageRow, Messages};
use crate::store::{events, turns};

const PREVIEW_CHARS: usize = 120;

pub fn list_turns(Client { core, .. }: &Client, params: ListTurns) -> Result<TurnPage> {
    resolve::reading(core, &params.target, |db, session| {
        let seal = core.seal(&("turns", &session.key, session.storage_generation))?;
        let (snapshot, after) =
            seal.open_optional(params.cursor.as_deref())?.unwrap_or((events::latest(db)?, i64::MIN));
        let (messages, size) = (Messages::at(db, session.id, snapshot), page_size(params.limit, 500, 500));
        let mut prompts = messages.prompts_after(after, size + 1)?;
        let has_more = trim_to_page(&mut prompts, size);
        let mut blocks = BlockReader::new(db);
        let view = |row: &MessageRow| {
            let prompt = blocks.body(row.place)?.message;
            let preview = text::one_line(&prompt.text(), PREVIEW_CHARS);
            Ok(TurnView { state: state(&messages, row, &prompt.id)?, preview, at: prompt.at })
        };
        Ok(TurnPage {
            turns: prompts.iter().map(view).collect::<Result<_>>()?,
            next: prompts.last().filter(|_| has_more).map(|last| seal.close(&(snapshot, last.ord))).transpose()?,
        })
    })
}

pub fn state(messages: &Messages, prompt: &MessageRow, turn_id: &str) -> Result<TurnState> {
    let turn = turns::verify(messages, prompt)?;
    let reason = turn.boundary.err().map(str::to_owned);
    Ok(TurnState { turn_id: turn_id.to_owned(), status: turn.status, can_fork: reason.is_none(), reason })
}

/// The prompt that starts a turn.
pub fn find(messages: &Messages, turn_id: &str) -> Result<MessageRow> {
    let unknown = ErrorCode::InvalidBoundary.because("That turn is not in this conversation.");
    Ok(messages.find(events::subject(turn_id))?.filter(|row| row.is_prompt).ok_or(unknown)?)
}
