//! OpenCode's database, with a writer that stays connected as the agent does.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rusqlite::Connection;
use serde_json::{Value, json};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Open};
use threadkeep_model::{Agent, Cause, TitleOrigin, Usage};
use threadkeep_sources::SourceParent;

use crate::gemini_damage::view;
use crate::support::Home;

pub const FOLDER: &str = ".local/share/opencode";
pub const START: i64 = 1_780_000_000_000;
const SCHEMA: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE session (id PRIMARY KEY, parent_id, title, directory, revert, time_created, time_updated, time_archived);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE session_message (id);";

pub struct Writer {
    pub db: Connection,
    clock: i64,
}

impl Writer {
    pub fn at(home: &Home, file: &str) -> Self {
        let db = Connection::open(home.write(file, "")).unwrap();
        db.execute_batch(SCHEMA).unwrap();
        let writer = Self { db, clock: START };
        writer.session("s");
        writer
    }

    pub fn new() -> (Home, Self) {
        let home = Home::new(Agent::OpenCode);
        let writer = Self::at(&home, &format!("{FOLDER}/opencode.db"));
        (home, writer)
    }

    pub fn session(&self, id: &str) {
        let sql = "INSERT INTO session VALUES (?, NULL, 'New session - 2026-05-28', '/code/app', NULL, ?2, ?2, NULL)";
        self.db.execute(sql, (id, self.clock)).unwrap();
    }

    pub fn run(&self, sql: &str) {
        self.db.execute_batch(sql).unwrap();
    }

    /// Adds or updates a message and its parts. Its session is the first letter of its id.
    pub fn put(&mut self, id: &str, mut info: Value, parts: &[Value]) {
        self.clock += 1;
        let created = self.db.query_row("SELECT time_created FROM message WHERE id = ?", [id], |row| row.get(0));
        let (session, created) = (&id[..1], created.unwrap_or(self.clock));
        info["time"]["created"] = json!(created);
        self.db
            .execute(
                "REPLACE INTO message VALUES (?, ?, ?, ?, ?)",
                (id, session, created, self.clock, info.to_string()),
            )
            .unwrap();
        for (index, part) in parts.iter().enumerate() {
            let row = (format!("{id}-{index}"), id, session, self.clock, part.to_string());
            self.db.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", row).unwrap();
        }
    }

    pub fn prompt(&mut self, id: &str, words: &str) {
        self.put(id, json!({"role": "user", "summary": {"diffs": []}}), &[text(words)]);
    }
}

pub fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

pub fn assistant(finish: &str) -> Value {
    let tokens = json!({"input": 10, "output": 5, "reasoning": 1, "cache": {"read": 3, "write": 2}});
    json!({"role": "assistant", "modelID": "m", "finish": finish, "tokens": tokens})
}

pub fn tool(id: &str, status: &str, metadata: Value) -> Value {
    let state = json!({"status": status, "input": {"path": "a"}, "output": "out", "error": "no", "metadata": metadata});
    json!({"type": "tool", "tool": "read", "callID": id, "state": state})
}

#[test]
fn messages_and_turns() {
    let (home, mut writer) = Writer::new();
    let image = json!({"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"});
    writer.put(
        "s1",
        json!({"role": "user"}),
        &[text("Go"), json!({"type": "text", "text": "x", "synthetic": true}), image],
    );
    writer.put("s2", assistant("tool-calls"), &[tool("c", "completed", json!({})), tool("d", "error", json!(null))]);
    writer.put("s3", assistant("stop"), &[json!({"type": "step-start"}), text("Done")]);
    writer.put("s4", json!({"role": "user"}), &[json!({"type": "compaction"})]);
    writer.put("s5", json!({"role": "assistant", "summary": true, "finish": "stop"}), &[text("So far")]);
    for (id, name) in [("s6", "MessageAbortedError"), ("s7", "APIError")] {
        writer.prompt(id, "More");
        writer.put(
            &format!("{id}a"),
            json!({"role": "assistant", "error": {"name": name, "data": {"message": "No"}}}),
            &[],
        );
    }
    writer.prompt("s8", "Last");
    writer.put("s9", json!({"role": "assistant"}), &[text("Stream")]);
    let stored = home.read_only();
    let start = [
        "prompt: Go | AAAA",
        "context: x",
        "reply: path: a | path: a",
        "tool_output: out | no",
        "reply: Done",
        "compaction: So far",
    ];
    assert_eq!(
        (&stored.said()[..6], stored.statuses()),
        (&start.map(String::from)[..], vec![Completed, Interrupted, Failed, Open])
    );
    assert_eq!(stored.usage.values().collect::<Vec<_>>(), [&Usage { input: 12, cached: 3, output: 6 }; 2]);
    assert!(home.only().address().ends_with("opencode.db#s") && stored.title().is_none());
}

#[test]
fn a_title_an_archive_date_and_a_parent_are_facts() {
    let (home, mut writer) = Writer::new();
    writer.put(
        "s1",
        assistant("tool-calls"),
        &[tool("other", "running", json!({})), tool("task", "running", json!({"sessionId": "c"}))],
    );
    writer.session("c");
    writer.prompt("c1", "Count");
    writer.run("UPDATE session SET parent_id = 's', title = 'Counting', time_archived = 5 WHERE id = 'c'");
    let child = home.read(&home.find("c"));
    assert_eq!((child.said(), child.facts.archived), (vec!["instruction: Count".into()], true));
    assert_eq!(
        child.facts.title.map(|title| (title.text, title.origin)),
        Some(("Counting".into(), TitleOrigin::Unknown))
    );
    assert_eq!(child.facts.parent, Some(SourceParent::Subagent { key: "s".into(), call_id: Some("task".into()) }));
}

#[test]
fn a_fork_repeats_its_parents_response_ids() {
    let (home, mut writer) = Writer::new();
    writer.put("s1", assistant("stop"), &[text("Done")]);
    writer.session("f");
    writer.run("INSERT INTO message SELECT 'f1', 'f', time_created, 0, data FROM message");
    let [parent, fork] = ["s", "f"].map(|key| home.read(&home.find(key)).usage);
    assert!(parent == fork && parent.len() == 1);
}

#[test]
fn a_write_costs_its_own_session_a_few_messages_and_the_others_none() {
    let (home, mut writer) = Writer::new();
    writer.session("t");
    (0..100)
        .for_each(|turn| ["s", "t"].iter().for_each(|session| writer.prompt(&format!("{session}{turn}"), "wombat")));
    let [(_, mut written), (found, mut other)] = ["s", "t"].map(|key| (home.find(key), home.read(&home.find(key))));
    writer.prompt("s100", "New");
    assert_eq!(home.find("t"), found);
    assert!(!home.sync(&home.find("s"), &mut written) && !home.sync(&found, &mut other));
    assert_eq!((written.sent, written.messages.len(), other.sent), (9, 101, 0));
    assert_eq!(view(&other), view(&home.read(&found)));
    let checkpoint = String::from_utf8(written.checkpoint.clone().unwrap()).unwrap();
    assert!(checkpoint.len() < 2000 && !checkpoint.contains("wombat"));

    writer.prompt("s0", "Edited");
    writer.prompt("s101", "Newer");
    assert!(home.sync(&home.find("s"), &mut written) && written.said()[0] == "prompt: Edited");
}

#[test]
fn a_revert_retracts_until_it_is_lifted() {
    let (home, mut writer) = Writer::new();
    ["s1", "s2"].iter().for_each(|id| writer.prompt(id, id));
    let mut stored = home.read_only();
    for (revert, retracted) in [(r#"'{"messageID":"s2"}'"#, 1), ("NULL", 0)] {
        writer.run(&format!("UPDATE session SET revert = {revert}"));
        home.sync(&home.only(), &mut stored);
        assert_eq!((stored.messages.len(), stored.retracted().len()), (2, retracted));
    }
}

#[test]
fn any_increments_equal_one_read() {
    for seed in 0..12 {
        let ((home, mut writer), random) = (Writer::new(), &mut StdRng::seed_from_u64(seed));
        let mut grown = home.read_only();
        for step in 0..40 {
            let (id, queued) = (format!("s{step:02}"), format!("s{step:02}q"));
            let calls = |first, second| [text("Look"), tool("c", first, json!({})), tool("d", second, json!({}))];
            let mut check = || {
                if random.random_bool(0.5) {
                    home.sync(&home.only(), &mut grown);
                    assert_eq!(view(&grown), view(&home.read_only()), "seed {seed}, step {step}");
                }
                random.random_range(0..10)
            };
            match check() {
                0..3 => writer.prompt(&id, "Go"),
                3 => writer.run("DELETE FROM message WHERE id = (SELECT max(id) FROM message)"),
                4..7 => {
                    writer.put(&id, json!({"role": "assistant"}), &[text("Do")]);
                    check();
                    writer.put(&id, assistant("stop"), &[text("Done")]);
                }
                _ => {
                    writer.put(&id, json!({"role": "assistant"}), &calls("running", "running"));
                    if check() == 0 {
                        writer.prompt(&queued, "Queued");
                    }
                    check();
                    writer.put(&id, json!({"role": "assistant"}), &calls("running", "completed"));
                    check();
                    writer.put(&id, assistant("tool-calls"), &calls("error", "completed"));
                }
            }
        }
        assert!(grown.messages.len() > 10);
    }
}

#[test]
fn a_broken_row_costs_only_itself() {
    let (home, mut writer) = Writer::new();
    ["s1", "s2", "s3", "s4"].iter().for_each(|id| writer.prompt(id, id));
    writer.run(
        r#"UPDATE part SET data = '{"type":"te' WHERE message_id = 's1'; UPDATE message SET data = NULL WHERE id = 's2';
           UPDATE part SET data = '{"type":"text","text":"a\ud83d' || CAST(x'ff' AS TEXT) || '"}' WHERE message_id = 's3';
           UPDATE message SET data = '{"role":"user","time":"soon","novelty":[]}' WHERE id = 's4';"#,
    );
    let stored = home.read_only();
    assert_eq!(stored.said(), ["prompt: a\u{FFFD}\u{FFFD}", "prompt: s4"]);
    assert_eq!(stored.causes(), [Cause::BrokenRecord; 2]);
}

#[test]
fn missing_columns_are_tolerated_and_unread_tables_reported() {
    let (home, mut writer) = Writer::new();
    writer.prompt("s1", "Go");
    writer.run(
        "ALTER TABLE session DROP revert; ALTER TABLE session DROP time_archived; ALTER TABLE part DROP time_updated",
    );
    assert_eq!((home.read_only().said(), home.discover().problems), (vec!["prompt: Go".into()], vec![]));
    writer.run("INSERT INTO session_message VALUES (1)");
    assert_eq!((home.keys().len(), home.discover().problems[0].cause), (1, Cause::UnsupportedVersion));
}
