//! Where OpenCode's files are, the states they are found in, and its older JSON store.

use std::fs;

use serde_json::{Value, json};
use threadkeep_model::{Agent, Cause, TurnStatus};
use threadkeep_sources::SourceParent;

use crate::opencode::{FOLDER, START, Writer, assistant, text, tool};
use crate::support::{Home, snapshot};

fn put(home: &Home, name: &str, value: &Value) {
    home.write(&format!("{FOLDER}/storage/{name}.json"), format!("{value:#}"));
}

fn old_session(home: &Home, updated: i64) {
    put(
        home,
        "session/p/s",
        &json!({"title": "Old", "directory": "/code/old", "time": {"created": START, "updated": updated}}),
    );
    put(home, "message/s/m1", &json!({"role": "user", "time": {"created": START}}));
    put(home, "part/m1/p1", &text("Go"));
}

#[test]
fn reading_changes_no_byte_and_adds_no_file() {
    let (home, mut writer) = Writer::new();
    writer.prompt("s1", "Only in the log");
    let copy = |suffixes: &[&str]| {
        let other = Home::new(Agent::OpenCode);
        for name in suffixes.iter().map(|suffix| format!("{FOLDER}/opencode.db{suffix}")) {
            other.write(&name, fs::read(home.path.join(&name)).unwrap());
        }
        other
    };
    let check = |home: &Home| {
        let before = snapshot(&home.path);
        assert_eq!(home.read_only().said(), ["prompt: Only in the log"]);
        assert!(snapshot(&home.path) == before);
    };
    // After a crash, in a backup without the index, and after a clean exit.
    check(&copy(&["", "-wal", "-shm"]));
    check(&copy(&["", "-wal"]));
    drop(writer);
    check(&home);
}

#[test]
fn overrides_and_other_channels_are_found() {
    let mut home = Home::new(Agent::OpenCode);
    Writer::at(&home, "data/opencode/opencode-beta.db").session("beta");
    Writer::at(&home, "data/opencode/named.sqlite").session("named");
    assert_eq!(home.keys().len(), 0);
    home.environment = home.environment.clone().with("XDG_DATA_HOME", home.path.join("data"));
    assert_eq!(home.keys(), ["beta", "s"]);
    home.environment = home.environment.clone().with("OPENCODE_DB", "named.sqlite");
    assert_eq!((home.keys(), home.find("s").aliases.len()), (vec!["beta".into(), "named".into(), "s".into()], 1));
    let watched = home.source.catalog_files(&home.scope().root, &home.environment);
    assert!(watched.contains(&home.path.join("data/opencode/named.sqlite-wal")));
    let elsewhere = home.environment.clone().with("OPENCODE_DB", home.path.join("far/x.db"));
    assert_eq!(home.source.roots(&elsewhere)[1], home.path.join("far"));
}

#[test]
fn a_damaged_database_is_reported_and_hides_no_other_store() {
    let home = Home::new(Agent::OpenCode);
    old_session(&home, START);
    home.write(&format!("{FOLDER}/opencode.db"), "not a database".repeat(100));
    home.write(&format!("{FOLDER}/opencode-new.db"), "");
    let causes: Vec<_> = home.discover().problems.iter().map(|problem| problem.cause).collect();
    assert_eq!((home.keys(), causes), (vec!["s".into()], vec![Cause::Damaged]));
}

#[test]
fn spilled_output_comes_from_its_own_folder_only() {
    let (home, mut writer) = Writer::new();
    home.write(&format!("{FOLDER}/tool-output/tool_1"), "all of it");
    home.write(&format!("{FOLDER}/auth.json"), "secret");
    for (id, path) in [("s1", "C:\\else\\tool-output\\tool_1"), ("s2", "../auth.json")] {
        writer.put(id, assistant("tool-calls"), &[tool(id, "completed", json!({"outputPath": path}))]);
    }
    let stored = home.read_only();
    assert_eq!([&stored.said()[1], &stored.said()[3]], ["tool_output: all of it", "tool_output: out"]);
    assert_eq!((stored.partial, stored.problems), (vec!["s2:results".into()], vec![]));
}

#[test]
fn the_older_store_is_followed() {
    let home = Home::new(Agent::OpenCode);
    old_session(&home, START);
    let (mut found, mut stored) = (home.only(), home.read_only());
    let finished = json!({"role": "assistant", "time": {"created": START + 1, "completed": START + 2}});
    let steps = [
        ("message/s/m2", finished),
        ("part/m2/p1", tool("task", "completed", json!({"sessionId": "c"}))),
        ("part/m2/p2", json!({"type": "step-start"})),
        ("part/m2/p3", text("Done")),
    ];
    for (name, value) in steps {
        put(&home, name, &value);
        assert_ne!(std::mem::replace(&mut found, home.only()), found);
        assert!(!home.sync(&found, &mut stored));
    }
    assert_eq!(stored.said(), ["prompt: Go", "reply: path: a", "tool_output: out", "reply: Done"]);
    assert_eq!((stored.statuses(), stored.title()), (vec![TurnStatus::Completed], Some("Old")));

    put(&home, "session/p/c", &json!({"parentID": "s", "time": {"created": START + 1}}));
    let link = SourceParent::Subagent { key: "s".into(), call_id: Some("task".into()) };
    assert_eq!(home.read(&home.find("c")).facts.parent, Some(link));

    ["session/p/s", "part/m2/p3"]
        .iter()
        .for_each(|name| drop(home.write(&format!("{FOLDER}/storage/{name}.json"), "{\"ty")));
    let damaged = home.read(&found);
    assert_eq!((damaged.said(), damaged.causes()), (stored.said()[..3].into(), vec![Cause::BrokenRecord; 2]));
}

#[test]
fn the_database_succeeds_the_older_store() {
    let (home, _writer) = Writer::new();
    old_session(&home, START);
    assert!(home.only().fragment.is_some() && home.only().aliases[0].ends_with("s.json"));
    old_session(&home, START + 1);
    assert_eq!(home.read(&home.find(&home.keys()[1])).facts.successor.unwrap(), "s");
}
