//! The sessions in a database. The schema changes often, so all but the essential columns may be missing.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{OptionalExtension, Row};
use threadkeep_model::{Cause, Problem};

use super::connect::{Snapshot, problem};
use super::record::{Session, Times};
use super::store::{Entry, Store, Take};
use crate::reading::ids::hash;
use crate::reading::json::{self, Maybe};
use crate::reading::time::Time;
use crate::{Found, Scope};

const SESSION_COLUMNS: [&str; 7] =
    ["title", "directory", "parent_id", "time_created", "time_updated", "time_archived", "revert"];
/// Empty so far. A later version may keep messages there.
const UNREAD_TABLES: [&str; 2] = ["session_message", "session_input"];

pub struct Database<'a> {
    snapshot: Snapshot,
    session: &'a str,
}

impl<'a> Database<'a> {
    pub fn open(scope: &Scope, path: &Path, session: &'a str) -> Result<Self, Problem> {
        Ok(Self { snapshot: Snapshot::open(scope, path)?, session })
    }

    /// Runs at every write to the database, so a session's revision comes from indexes and its last two messages.
    pub fn sessions(&self) -> Result<Vec<Found>, Problem> {
        if self.rows("SELECT 1 FROM sqlite_schema LIMIT 1", [], |_| Ok(()))?.is_empty() {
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
            self.or_null("session", events),
            self.or_null("session", "revert"),
            self.parts_stamp(),
            self.or_null("message", "time_updated"),
        );
        let path = &self.snapshot.path;
        self.rows(&sql, [], |row| {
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

    fn or_null<'e>(&self, table: &str, expression: &'e str) -> &'e str {
        if self.snapshot.connection.prepare(&format!("SELECT {expression} FROM {table}")).is_ok() {
            expression
        } else {
            "NULL"
        }
    }

    fn session_columns(&self) -> String {
        SESSION_COLUMNS.map(|column| self.or_null("session", column)).join(", ")
    }

    /// For the message `m`. It reads the headers of rows, not their data.
    fn parts_stamp(&self) -> String {
        let updated = self.or_null("part", "time_updated");
        format!(
            "(SELECT group_concat(concat_ws(' ', {updated}, octet_length(data))) FROM part WHERE message_id = m.id)"
        )
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        map: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Problem> {
        let rows =
            self.snapshot.connection.prepare_cached(sql).and_then(|mut query| query.query_map(params, map)?.collect());
        rows.map_err(|error| self.problem(&error))
    }

    /// An error in a file that changed under the read says nothing about the file.
    fn problem(&self, error: &rusqlite::Error) -> Problem {
        self.verify().err().unwrap_or_else(|| problem(&self.snapshot.path, error))
    }

    fn records(&self, sql: &str, id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        let broken = self.rows(sql, [id], |row| {
            let is_broken = take(&json::decode(row.get_ref(1)?.as_bytes().unwrap_or_default())).is_err();
            is_broken.then(|| row.get::<_, i64>(0)).transpose()
        })?;
        let at_row = |row: i64| Problem::at_line(&self.snapshot.path, row.unsigned_abs(), Cause::BrokenRecord);
        Ok(broken.into_iter().flatten().map(at_row).collect())
    }
}

impl Store for Database<'_> {
    fn session(&self) -> Result<Option<Session>, Problem> {
        let sql = format!("SELECT {} FROM session WHERE id = ?", self.session_columns());
        let row = self.snapshot.connection.query_row(&sql, [self.session], |row| Ok(session(row)));
        row.optional().map_err(|error| self.problem(&error))
    }

    fn outline(&self) -> Result<Vec<Entry>, Problem> {
        let sql = format!(
            "SELECT id, {} FROM message AS m WHERE session_id = ? ORDER BY time_created, id",
            self.parts_stamp()
        );
        self.rows(&sql, [self.session], |row| {
            Ok(Entry { id: text(row, 0).unwrap_or_default(), stamp: text(row, 1).unwrap_or_default() })
        })
    }

    fn messages_until(&self, session: &str, time: i64, limit: usize) -> Result<Vec<String>, Problem> {
        let sql = "SELECT id FROM message WHERE session_id = ? AND time_created <= ? ORDER BY time_created DESC, id DESC LIMIT ?";
        self.rows(sql, (session, time, limit as i64), |row| row.get(0))
    }

    fn message(&self, id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        self.records("SELECT rowid, data FROM message WHERE id = ?", id, take)
    }

    fn parts(&self, message_id: &str, take: Take) -> Result<Vec<Problem>, Problem> {
        self.records("SELECT rowid, data FROM part WHERE message_id = ? ORDER BY id", message_id, take)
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
