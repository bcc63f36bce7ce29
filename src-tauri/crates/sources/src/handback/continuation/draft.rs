//! What an agent's writer is given.

use std::cell::Cell;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sha2::{Digest, Sha256};
use threadkeep_model::text::one_line;

use super::{NewSession, Turn};

/// Names the file of a conversation that has no dates.
const UNDATED: Timestamp = Timestamp::constant(1_735_689_600, 0);
const TITLE_CHARS: usize = 80;

pub struct Draft<'a> {
    pub id: String,
    pub ids: Ids<'a>,
    /// Never empty.
    pub title: String,
    pub folder: &'a str,
    /// Never empty.
    pub turns: Vec<Turn>,
    /// For file names that hold a date. It is when the conversation began, so that a retry uses the same name.
    pub filed_at: Timestamp,
    clock: Cell<Timestamp>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(id: String, ids: Ids<'a>, session: &NewSession, folder: &'a str, turns: Vec<Turn>) -> Self {
        let began = session.messages.iter().find_map(|message| Timestamp::from_millisecond(message.at?).ok());
        let title = match session.title.trim() {
            "" => turns.iter().map(|turn| one_line(&turn.prompt, TITLE_CHARS)).find(|line| !line.is_empty()),
            title => Some(title.to_owned()),
        };
        // The records end before the agent's first new one, however quickly that follows.
        let records: usize = turns.iter().map(|turn| 4 + 4 * turn.steps.len() + 2 * turn.calls().count()).sum();
        let clock = Cell::new(Timestamp::now() - SignedDuration::from_millis(records as i64 + 4));
        let title = title.unwrap_or_else(|| "Continued conversation".to_owned());
        Self { id, ids, title, folder, turns, filed_at: began.unwrap_or(UNDATED), clock }
    }

    /// A moment ago, and a millisecond later with each call.
    pub fn tick(&self) -> Timestamp {
        self.clock.replace(self.clock.get() + SignedDuration::from_millis(1))
    }

    /// A tick as JavaScript writes it.
    pub fn tick_text(&self) -> String {
        format!("{:.3}", self.tick())
    }
}

/// Ids that depend on nothing but a seed and what they are for.
#[derive(Clone, Copy)]
pub struct Ids<'a>(pub(super) &'a str);

impl Ids<'_> {
    pub fn uuid(self, purpose: &str) -> String {
        uuid::Builder::from_random_bytes(self.bytes(purpose)).into_uuid().to_string()
    }

    /// 32 digits.
    pub fn hex(self, purpose: &str) -> String {
        hex::encode(self.bytes(purpose))
    }

    fn bytes(self, purpose: &str) -> [u8; 16] {
        let digest = Sha256::digest(format!("{purpose}\0{}", self.0));
        std::array::from_fn(|at| digest[at])
    }
}

pub fn json_lines(records: &[Value]) -> std::io::Cursor<String> {
    std::io::Cursor::new(records.iter().map(|record| format!("{record}\n")).collect())
}
