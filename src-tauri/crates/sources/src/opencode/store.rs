//! What the database and the older JSON files have in common.

use threadkeep_model::{Problem, TitleOrigin};

use super::record::Session;
use crate::reading::tags;
use crate::{Facts, SourceParent, SourceTitle};

/// Until a model has named a session, its title is one of these and a date.
const PLACEHOLDERS: &[&str] = &["New session - 2", "Child session - 2"];

pub type Take<'a> = &'a mut dyn FnMut(&str) -> serde_json::Result<()>;

pub trait Store {
    /// `None` if it is gone.
    fn session(&self) -> Result<Option<Session>, Problem>;

    /// The session's messages in order, without reading them.
    fn outline(&self, with_stamps: bool) -> Result<Vec<Entry>, Problem>;

    /// The ids of another session's last messages up to a time, the latest first.
    fn messages_until(&self, session: &str, time: i64, limit: usize) -> Result<Vec<String>, Problem>;

    /// Gives `take` a message's JSON. Returns what had to be skipped.
    fn message(&self, id: &str, take: Take) -> Result<Vec<Problem>, Problem>;

    /// Likewise for each of a message's parts, in order.
    fn parts(&self, message_id: &str, take: Take) -> Result<Vec<Problem>, Problem>;

    /// Fails if the store changed in a way that may have torn what was read.
    fn verify(&self) -> Result<(), Problem> {
        Ok(())
    }
}

pub struct Entry {
    pub id: String,
    /// Changes whenever one of the message's parts does.
    pub stamp: String,
}

impl From<&Session> for Facts {
    fn from(session: &Session) -> Self {
        let text = |value: &Option<String>| value.clone().filter(|text| !text.is_empty());
        // Generated and typed titles are stored alike.
        let title = text(&session.title.0).filter(|title| !tags::starts_with_any(title, PLACEHOLDERS));
        Self {
            title: title.map(|text| SourceTitle { text, origin: TitleOrigin::Unknown }),
            project: text(&session.directory.0),
            created_at: session.time.created.0,
            updated_at: session.time.updated.0,
            archived: session.time.archived.0.is_some_and(|time| time > 0.0),
            parent: text(&session.parent_id.0).map(|key| SourceParent::Subagent { key, call_id: None }),
            ..Self::default()
        }
    }
}
