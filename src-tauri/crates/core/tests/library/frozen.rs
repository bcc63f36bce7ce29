//! A library and a bundle in each released format. Every later release must find them whole.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use threadkeep_core::api::*;
use threadkeep_testbed::Home;

use crate::app::{App, on};

const FORMATS: [u32; 3] = [1, 2, 3];
const FROZEN_HOME: &str = "/tmp/frozen-home";
const VANISHED: &str = ".claude/projects/-work-blog/00000006-0000-4000-8000-000000000000.jsonl";
const RICH: &str = ".claude/projects/-work-shop/00000001-0000-4000-8000-000000000000.jsonl";
/// These count changes within one library, or depend on files that a bundle's new home lacks.
const LOCAL_FIELDS: &[&str] = &["workspaceId", "lifecycleGeneration", "titleVersion"];
const SOURCE_FIELDS: &[&str] = &["sourceMissing", "canPutBack", "titleVersion"];

fn frozen(format: u32, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/frozen/format-{format}")).join(name)
}

/// Unpacks the frozen home, and points the paths in its database at the new place.
pub fn thaw(format: u32) -> Home {
    let home = Home::default();
    zip::ZipArchive::new(std::fs::File::open(frozen(format, "home.zip")).unwrap())
        .unwrap()
        .extract(home.path())
        .unwrap();
    let db = rusqlite::Connection::open(home.library().join("library.sqlite")).unwrap();
    assert_eq!(db.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(format));
    let paths = ["sessions.address", "sources.address", "sources.root", "sources.transcript"];
    for path in paths.into_iter().chain(["kept_files.path", "kept_files.anchor"]) {
        let (table, column) = path.split_once('.').unwrap();
        let sql = format!("UPDATE {table} SET {column} = replace({column}, ?, ?)");
        db.execute(&sql, [FROZEN_HOME, home.path().to_str().unwrap()]).unwrap();
    }
    home
}

fn recorded(format: u32, home: &Home) -> Value {
    let text = std::fs::read_to_string(frozen(format, "answers.json")).unwrap();
    serde_json::from_str(&text.replace(FROZEN_HOME, home.path().to_str().unwrap())).unwrap()
}

fn call(app: &App, method: &str, params: Value) -> Value {
    serde_json::from_str(&app.call(method, params).unwrap()).unwrap()
}

/// Each message, with long parts as a hash of their whole text.
fn transcript(app: &App, target: &Value) -> Value {
    let mut messages =
        call(app, "history_page", json!({ "target": target, "includeContext": true }))["messages"].take();
    for part in messages.as_array_mut().unwrap().iter_mut().flat_map(|message| message["parts"].as_array_mut().unwrap())
    {
        if let Some(subagent) = part.get_mut("subagent") {
            *subagent = transcript(app, &subagent["target"]);
        }
        let Some(capability) = part.get("content") else { continue };
        let (mut hash, mut offset) = (Sha256::new(), json!(0));
        while !offset.is_null() {
            let piece =
                call(app, "read_content", json!({ "target": target, "capability": capability, "offset": offset }));
            hash.update(piece["text"].as_str().unwrap());
            offset = piece["nextOffset"].clone();
        }
        part["text"] = hex::encode(hash.finalize()).into();
    }
    messages
}

/// Every workspace in order, with its sessions in order and their messages.
pub fn contents(app: &App) -> Value {
    let mut workspaces = call(app, "list_workspaces", json!({ "lifecycle": "all" }))["workspaces"].take();
    for workspace in workspaces.as_array_mut().unwrap() {
        let filter = json!({ "workspaceId": workspace["workspaceId"], "lifecycle": "all", "order": "arranged" });
        workspace["sessions"] = call(app, "list_sessions", filter)["sessions"].take();
        for session in workspace["sessions"].as_array_mut().unwrap() {
            session["messages"] = transcript(app, &session["target"]);
        }
    }
    workspaces
}

/// Results may gain fields, so only those that were there then are compared.
#[track_caller]
pub fn assert_holds(now: &Value, then: &Value, except: &[&str], at: &str) {
    match then {
        Value::Object(fields) => {
            for (name, value) in fields.iter().filter(|(name, _)| !except.contains(&name.as_str())) {
                assert_holds(&now[name], value, except, &format!("{at}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{at}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&now[index], item, except, &format!("{at}[{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{at}"),
    }
}

fn assert_searchable(app: &App) {
    let found = |query| {
        let mut titles = app.found(query);
        titles.sort();
        titles
    };
    for query in ["parseCartTotal", "结算", "artTot", "\"round down\""] {
        assert_eq!(found(query), ["Cart rounding", "The copy", "The fork"], "{query}");
    }
    assert_eq!(found("pangolin"), ["Cart rounding", "The copy"]);
    for (query, title) in
        [("quokka", "A chat in the app"), ("narwhal", "An imported narwhal"), ("lemur", "vanished lemur")]
    {
        assert_eq!(found(query), [title]);
    }
    assert_eq!((found("walrus").len(), found("zqpurged").len()), (2, 0));
}

fn assert_put_back(format: u32, app: &App, home: &Home) {
    let path = home.path().join(VANISHED);
    app.put_back(on(&Target::by_path(path.to_str().unwrap()))).unwrap();
    assert!(std::fs::read(path).unwrap() == std::fs::read(frozen(format, "vanished.jsonl")).unwrap());
}

#[test]
fn the_frozen_library_is_whole_and_goes_on_following_its_sources() {
    for format in FORMATS {
        let home = thaw(format);
        let (app, then) = (App::open(&home), recorded(format, &home));
        for answer in then["answers"].as_array().unwrap() {
            let method = answer["method"].as_str().unwrap();
            assert_holds(&call(&app, method, answer["params"].clone()), &answer["result"], &[], method);
        }
        app.sync_now();
        // A sidecar's version is made from its place on disk.
        assert_holds(&contents(&app), &then["workspaces"], &["titleVersion"], "workspaces");
        assert_searchable(&app);
        assert_eq!(home.traces_of("zqpurged"), [""; 0]);

        assert_put_back(format, &app, &home);
        app.undo(UndoParams::default()).unwrap();
        assert_eq!(app.titles(LifecycleFilter::Archived), [""; 0]);
        let mut adopted = home.claude(2, "blog", &[]);
        std::fs::remove_file(&adopted.path).unwrap();
        adopted.turn("adopted heron", "About adopted heron");
        adopted.turn("a later turn", "osprey");
        assert_eq!((app.sync_now().sessions, app.found("osprey")), (10, vec!["adopted heron".to_owned()]));
        app.assert_sound();
    }
}

#[test]
fn the_frozen_library_is_whole_with_no_source_to_read_again() {
    for format in FORMATS {
        let home = thaw(format);
        let transcript = std::fs::read(home.path().join(RICH)).unwrap();
        [".claude", ".reasonix"].iter().for_each(|agent| std::fs::remove_dir_all(home.path().join(agent)).unwrap());
        let app = App::synced(&home);
        assert_holds(&contents(&app), &recorded(format, &home)["workspaces"], SOURCE_FIELDS, "workspaces");
        assert_searchable(&app);

        app.put_back(on(&Target::by_path(home.path().join(RICH).to_str().unwrap()))).unwrap();
        assert!(std::fs::read(home.path().join(RICH)).unwrap() == transcript);
        app.assert_sound();
    }
}

#[test]
fn the_frozen_bundle_is_imported_whole() {
    for format in FORMATS {
        let home = Home::default();
        let app = App::open(&home);
        let path = frozen(format, "bundle.zip").to_str().unwrap().to_owned();
        assert_eq!(app.import(ImportParams { path, ..Default::default() }).unwrap().problems, 0);
        app.sync_now();
        let except = [LOCAL_FIELDS, SOURCE_FIELDS].concat();
        assert_holds(&contents(&app), &recorded(format, &home)["workspaces"], &except, "workspaces");
        assert_searchable(&app);
        assert_put_back(format, &app, &home);
        app.assert_sound();
    }
}
