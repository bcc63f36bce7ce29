//! OpenCode's records, each message followed by its parts, and the two stores that hold them.

use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::store::write;
use super::{Act, Writer};

const START: i64 = 1_780_000_000_000;
const SCHEMA: &str = "PRAGMA synchronous = OFF; BEGIN;
    CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, directory, time_created);
    CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id PRIMARY KEY, seq);
    CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE INDEX IF NOT EXISTS messages ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS parts ON part (message_id, id);";

impl Writer {
    fn opencode(&mut self, mut info: Value, parts: impl IntoIterator<Item = Value>) {
        self.count += 1;
        info["time"] = json!({"created": START + self.count as i64 * 1000});
        self.records.extend([info].into_iter().chain(parts));
    }

    pub fn opencode_act(&mut self, act: &Act) {
        let text = |text: &str| [json!({"type": "text", "text": text})];
        let assistant = |finish| json!({"role": "assistant", "modelID": "m", "finish": finish, "tokens": {"input": 2}});
        match act {
            Act::Prompt(words) => self.opencode(json!({"role": "user"}), text(words)),
            Act::Reply(words) => self.opencode(assistant("stop"), text(words)),
            Act::Tools(count) => {
                let state = json!({"status": "completed", "input": {}, "output": "ok"});
                let call = |n| json!({"type": "tool", "tool": "ls", "callID": format!("c{n}"), "state": state});
                self.opencode(assistant("tool-calls"), (0..*count).map(call));
            }
            Act::Compact => self.opencode(json!({"role": "assistant", "summary": true}), text("So far")),
            Act::Interrupt => self.opencode(json!({"role": "assistant", "error": {"name": "MessageAbortedError"}}), []),
            Act::Rewind => {}
        }
    }
}

/// Each record with the id of its message and, if it is a part, its own.
fn rows<'a>(session: &'a str, records: &'a [Vec<u8>]) -> impl Iterator<Item = (String, Option<String>, &'a [u8])> {
    let mut message = 0;
    records.iter().enumerate().map(move |(index, record)| {
        let is_message = record.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(record).starts_with(br#"{"role""#);
        message += usize::from(is_message);
        (format!("{session}-m{message:07}"), (!is_message).then(|| format!("{session}-p{index:07}")), &record[..])
    })
}

pub fn write_database(path: &Path, session: &str, records: &[Vec<u8>]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let db = Connection::open(path).unwrap();
    db.execute_batch(SCHEMA).unwrap();
    db.execute("REPLACE INTO session VALUES (?, '/app', ?)", (session, START)).unwrap();
    let count = "INSERT INTO event_sequence VALUES (?, 1) ON CONFLICT DO UPDATE SET seq = seq + 1 RETURNING seq";
    let now: i64 = db.query_row(count, [session], |row| row.get(0)).unwrap();
    for table in ["message", "part"] {
        db.execute(&format!("DELETE FROM {table} WHERE session_id = ?"), [session]).unwrap();
    }
    for (message, part, data) in rows(session, records) {
        let inserted = match part {
            Some(id) => db.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", (id, message, session, now, data)),
            None => db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (message, session, START, now, data)),
        };
        inserted.unwrap();
    }
    db.execute_batch("COMMIT").unwrap();
}

pub fn write_files(path: &Path, session: &str, records: &[Vec<u8>]) {
    write(path, json!({"directory": "/app", "time": {"created": START}}).to_string());
    let storage = path.ancestors().nth(3).unwrap();
    for kind in ["message", "part"] {
        let folders = std::fs::read_dir(storage.join(kind)).into_iter().flatten().flatten();
        let own = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with(session));
        own.for_each(|folder| std::fs::remove_dir_all(folder.path()).unwrap());
    }
    for (message, part, data) in rows(session, records) {
        let name = part.map_or(format!("message/{session}/{message}"), |part| format!("part/{message}/{part}"));
        write(&storage.join(name + ".json"), data);
    }
}
