//! The sessions in a database. The schema changes often, so all but the essential columns may be missing.

use rusqlite::Row;
use rusqlite::types::ValueRef;
use threadkeep_model::{Cause, Problem};

use super::record::{BULK, Session, Times};
use super::store::{Entry, Store, Take};
use crate::Found;
use crate::reading::bulk::{self, HUGE_BYTES};
use crate::reading::files::MAX_RECORD_BYTES;
use crate::reading::ids::hash;
use crate::reading::json::{self, Maybe};
use crate::reading::sqlite::Snapshot;
use crate::reading::time::Time;

const SESSION_COLUMNS: [&str; 7] =
    ["title", "directory", "parent_id", "time_created", "time_updated", "time_archived", "revert"];
/// Empty so far. A later version may keep messages there.
const UNREAD_TABLES: [&str; 2] = ["session_message", "session_input"];

pub struct Database<'a> {
    pub snapshot: &'a Snapshot,
    pub session: &'a str,
}

impl<'a> Database<'a> {
    /// Runs at every write to the database, so a session's revision comes from indexes and its last two messages.
    pub fn sessions(&self) -> Result<Vec<Found>, Problem> {
        if self.snapshot.rows("SELECT 1 FROM sqlite_schema LIMIT 1", [], |_| Ok(()))?.is_empty() {
            return Ok(Vec::new());
        }
        let events = "(SELECT seq FROM event_sequence WHERE aggregate_id = session.id)";
        let sql = format!(
            "SELECT {}, id, concat_ws(' ', {}, {},
               (SELECT count(*) FROM message WHERE session_id = session.id),
               (SELECT group_concat(concat_ws(' ', id, updated, size, {})) FROM
                 (SELECT id, {} AS updated, octet_length(data) AS size FROM message WHERE session_id = session.id
                  ORDER BY time_created DESC, id DESC LIMIT 2) AS m))
             FROM session",
            self.session_columns(),
            self.snapshot.or_null("session", events),
            self.snapshot.or_null("session", "revert"),
            self.parts_stamp(),
            self.snapshot.or_null("message", "time_updated"),
        );
        let path = &self.snapshot.path;
        self.snapshot.rows(&sql, [], |row| {
            let (key, revision) = (text(row, 7).unwrap_or_default(), hash(&text(row, 8).unwrap_or_default()));
            let (fragment, facts) = (Some(key.clone()), (&session(row)).into());
            Ok(Found {
                key,
                path: path.clone(),
                fragment,
                files: vec![path.clone()],
                revision,
                facts,
                ..Found::default()
            })
        })
    }

    pub fn has_unread_tables(&self) -> bool {
        let has_rows =
            |table| self.snapshot.connection.query_row(&format!("SELECT 1 FROM {table}"), [], |_| Ok(())).is_ok();
        UNREAD_TABLES.into_iter().any(has_rows)
    }

    fn session_columns(&self) -> String {
        let all = SESSION_COLUMNS.join(", ");
        if self.snapshot.or_null("session", &all) == all {
            return all;
        }
        SESSION_COLUMNS.map(|column| self.snapshot.or_null("session", column)).join(", ")
    }

    /// For the message `m`. It reads the headers of rows, not their data.
    fn parts_stamp(&self) -> String {
        let updated = self.snapshot.or_null("part", "time_updated");
        format!(
            "(SELECT group_concat(concat_ws(' ', {updated}, octet_length(data))) FROM part WHERE message_id = m.id)"
        )
    }

    /// `rest` is what follows `FROM`.
    fn records(&self, rest: &str, id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        let sql = format!(
            "SELECT rowid, octet_length(data) > {MAX_RECORD_BYTES},
               CASE WHEN octet_length(data) <= {MAX_RECORD_BYTES} THEN data END FROM {rest}"
        );
        let skipped = self.snapshot.rows(&sql, [id], |row| {
            let cause = match row.get_ref(2)?.as_bytes().unwrap_or_default() {
                _ if row.get(1).unwrap_or(false) => Some(Cause::RecordTooLarge),
                data if data.len() < HUGE_BYTES => take(&json::decode(data)).err().map(|_| Cause::BrokenRecord),
                data => bulk::with_text(data.into(), BULK, &mut *take).err().map(|_| Cause::BrokenRecord),
            };
            let row = row.get::<_, i64>(0)?.unsigned_abs();
            Ok(cause.map(|cause| Problem::at_line(&self.snapshot.path, row, cause)))
        })?;
        Ok(skipped.into_iter().flatten().collect())
    }
}

impl Store for Database<'_> {
    fn session(&self) -> Result<Option<Session>, Problem> {
        let sql = format!("SELECT {} FROM session WHERE id = ?", self.session_columns());
        Ok(self.snapshot.rows(&sql, [self.session], |row| Ok(session(row)))?.pop())
    }

    fn outline(&self, with_stamps: bool) -> Result<Vec<Entry>, Problem> {
        let sql = format!(
            "SELECT id, {} FROM message AS m WHERE session_id = ? ORDER BY time_created, id",
            if with_stamps { self.parts_stamp() } else { "NULL".to_owned() }
        );
        self.snapshot.rows(&sql, [self.session], |row| {
            Ok(Entry { id: text(row, 0).unwrap_or_default(), stamp: text(row, 1).unwrap_or_default() })
        })
    }

    fn messages_until(&self, session: &str, time: i64, limit: usize) -> Result<Vec<String>, Problem> {
        let sql = "SELECT id FROM message WHERE session_id = ? AND time_created <= ? ORDER BY time_created DESC, id DESC LIMIT ?";
        self.snapshot.rows(sql, (session, time, limit as i64), |row| row.get(0))
    }

    fn message(&self, id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        self.records("message WHERE id = ?", id, take)
    }

    fn parts(&self, message_id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        self.records("part WHERE message_id = ? ORDER BY id", message_id, take)
    }

    fn verify(&self) -> Result<(), Problem> {
        self.snapshot.verify()
    }
}

/// From a row that starts with [`SESSION_COLUMNS`].
fn session(row: &Row) -> Session {
    let time = |column| Time::parse(&text(row, column).unwrap_or_default());
    Session {
        title: Maybe(text(row, 0)),
        directory: Maybe(text(row, 1)),
        parent_id: Maybe(text(row, 2)),
        time: Times { created: time(3), updated: time(4), archived: Maybe(row.get(5).ok()), ..Times::default() },
        revert: Maybe(text(row, 6).and_then(|json| serde_json::from_str(&json).ok())),
    }
}

fn text(row: &Row, column: usize) -> Option<String> {
    match row.get_ref(column).ok()? {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Null => None,
    }
}
