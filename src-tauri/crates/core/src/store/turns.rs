//! How each turn ended. A turn starts at its prompt, whose message id is the turn's id.

use anyhow::Result;
use threadkeep_model::{TurnEnd, TurnStatus};

use super::Tx;
use super::events::{self, Note, TURN_END};
use super::messages::{MessageRow, Messages};

pub fn record(tx: &Tx, session: i64, end: &TurnEnd) -> Result<()> {
    let (subject, payload) = (events::subject(&end.prompt_id), serde_json::to_string(end)?);
    events::put_note(tx, session, &Note { kind: TURN_END, subject, payload: &payload, origin: None, stage: None })?;
    Ok(())
}

pub fn end(messages: &Messages, prompt_subject: i64) -> Result<Option<TurnEnd>> {
    let payload = events::note(messages.db, messages.session, TURN_END, prompt_subject, messages.snapshot)?;
    Ok(payload.map(|payload| serde_json::from_str(&payload)).transpose()?)
}

pub struct Turn {
    pub status: TurnStatus,
    /// The order key of the last message that a fork takes, or why there can be no fork.
    pub boundary: Result<i64, &'static str>,
}

/// Checks the recorded end against the messages that stand, so that a rewind into the turn reopens it.
pub fn verify(messages: &Messages, prompt: &MessageRow) -> Result<Turn> {
    let end = end(messages, prompt.subject)?;
    let last = end.as_ref().map(|end| messages.find(events::subject(&end.last_message_id))).transpose()?.flatten();
    let last = last.filter(|last| !last.retracted && last.ord >= prompt.ord);
    let status = end.map_or(TurnStatus::Open, |end| end.status);
    let boundary = match (status, last) {
        _ if prompt.retracted => Err("This turn was rewound."),
        (TurnStatus::Completed, Some(last)) => Ok(last.ord),
        (TurnStatus::Completed, None) => Err("The end of this turn was rewound."),
        (TurnStatus::Open, _) => Err("This turn has not finished."),
        (TurnStatus::Interrupted, _) => Err("This turn was interrupted."),
        (TurnStatus::Failed, _) => Err("This turn failed."),
        (TurnStatus::Unanswered, _) => Err("A tool call in this turn has no result."),
    };
    Ok(Turn { status, boundary })
}

/// Records the ends that are new, and with `may_replace` those that differ. Returns whether there were any.
pub fn record_changed<'a>(
    tx: &Tx,
    session: i64,
    ends: impl Iterator<Item = &'a TurnEnd>,
    may_replace: bool,
) -> Result<bool> {
    let mut changed = false;
    for new in ends {
        if end(&Messages::now(tx, session), events::subject(&new.prompt_id))?
            .is_none_or(|stored| may_replace && stored != *new)
        {
            record(tx, session, new)?;
            changed = true;
        }
    }
    Ok(changed)
}
