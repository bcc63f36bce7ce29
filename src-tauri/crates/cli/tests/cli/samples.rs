//! Homes written by the real agents. They embed vendors' prompts, so they lie outside the repository, in `../shared`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use threadkeep_testbed::{Home, files};

use crate::process::{Rpc, run};

struct Expected {
    file: String,
    title: Option<String>,
    project: Value,
    prompts: Value,
    first_prompt: Option<String>,
    word: Option<String>,
    also_found: Vec<String>,
    is_listed: bool,
}

#[test]
fn claude_code_samples_read_as_expected() {
    check("claude-code", "claude-code", |entries| entries.as_array().unwrap().iter().map(from_agent_entry).collect());
}

#[test]
fn codex_samples_read_as_expected() {
    check("codex", "codex", |entries| entries.as_array().unwrap().iter().map(from_agent_entry).collect());
}

#[test]
fn gemini_cli_samples_read_as_expected() {
    check("gemini-cli", "gemini-cli", |entries| entries.as_array().unwrap().iter().map(from_agent_entry).collect());
}

#[test]
fn opencode_samples_read_as_expected() {
    check("opencode", "opencode", |entries| entries.as_array().unwrap().iter().map(from_agent_entry).collect());
}

#[test]
fn export_samples_import_as_expected_and_only_once() {
    let Some(expected) = expectations("chat-exports") else { return };
    let home = Home::default();
    let mut rpc = Rpc::start(&home);
    let entries: Vec<_> =
        expected.as_array().unwrap().iter().map(|entry| (from_agent_entry(entry), entry["archived"] == true)).collect();
    for (entry, is_archived) in &entries {
        let folder = samples().join("chat-exports").join(entry.file.split('/').next().unwrap());
        rpc.call("import", json!({ "path": folder }));
        let hits = rpc.call("search", json!({ "query": entry.word }))["hits"].clone();
        let session = rpc.call("get_session", json!({ "target": hits[0]["target"] }));
        let (first_prompt, file) = (entry.first_prompt.as_ref().unwrap(), &entry.file);
        assert_eq!((&session["userMessages"], &session["preview"]), (&entry.prompts, &json!(first_prompt)), "{file}");
        assert_eq!(session["title"], **entry.title.as_ref().unwrap_or(first_prompt), "{file}");
        assert_eq!((session["lifecycle"] == "archived", &session["project"]), (*is_archived, &entry.project), "{file}");
    }
    assert_eq!(rpc.call("sync", json!({}))["sessions"], entries.len());
}

#[test]
fn reasonix_samples_read_as_expected() {
    check("reasonix", "reasonix/home", |expected| {
        let entries = expected["sessions"].as_array().unwrap();
        let read = |entry: &Value| {
            let is_twin = entries.iter().any(|other| other["importedFrom"] == entry["file"]);
            Expected {
                file: text(&entry["file"]).unwrap(),
                title: text(&entry["title"]).or(text(&entry["titlesJsonTitle"])),
                project: entry["project"].clone(),
                prompts: entry["authoredUserMessages"].clone(),
                first_prompt: text(&entry["firstUserText"]),
                word: text(&entry["searchWord"]),
                also_found: list(&entry["searchAlsoFinds"]),
                is_listed: !is_twin && entry["authoredUserMessages"] != 0,
            }
        };
        entries.iter().map(read).collect()
    });
}

fn from_agent_entry(entry: &Value) -> Expected {
    let file = text(&entry["file"]).unwrap();
    Expected {
        file: if file.ends_with(".db") { format!("{file}#{}", text(&entry["session_id"]).unwrap()) } else { file },
        title: text(&entry["title"]),
        project: entry["project"].clone(),
        prompts: entry["authored_user_messages"].clone(),
        first_prompt: text(&entry["first_user_text"]),
        word: text(&entry["needle"]),
        also_found: list(&entry["needle_also_in"]),
        is_listed: entry["kind"] != "subagent",
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn list(value: &Value) -> Vec<String> {
    value.as_array().into_iter().flatten().filter_map(text).collect()
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/samples")
}

fn expectations(agent: &str) -> Option<Value> {
    let expected = std::fs::read(samples().join(agent).join("expected.json"));
    if expected.is_err() {
        // Written directly, because the test runner hides what a passing test prints.
        let notice = format!("SKIPPED: the {agent} samples are not in ../shared/samples\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    Some(serde_json::from_slice(&expected.ok()?).unwrap())
}

fn check(agent: &str, sample_home: &str, parse: impl Fn(&Value) -> Vec<Expected>) {
    let Some(expected) = expectations(agent) else { return };
    let (entries, home) = (parse(&expected), copied(&samples().join(sample_home)));
    let untouched = home.agent_files();
    let mut rpc = Rpc::start(&home);
    let listed = entries.iter().filter(|entry| entry.is_listed).count();
    assert_eq!(rpc.call("sync", json!({})), json!({ "sessions": listed, "problems": 0 }));
    let rows = rpc.call("list_sessions", json!({ "lifecycle": "all" }))["sessions"].as_array().unwrap().clone();
    let target = |file: &str| json!({ "sessionPath": home.path().join(file) });

    for entry in &entries {
        let (session, file) = (rpc.call("get_session", json!({ "target": target(&entry.file) })), &entry.file);
        assert_eq!(
            (&session["agent"], &session["project"], &session["userMessages"]),
            (&json!(agent), &entry.project, &entry.prompts),
            "{file}"
        );
        assert_eq!(rows.contains(&session), entry.is_listed, "{file}");
        if let Some(first_prompt) = &entry.first_prompt {
            assert_eq!(session["preview"], **first_prompt, "{file}");
            assert_eq!(session["title"], **entry.title.as_ref().unwrap_or(first_prompt), "{file}");
        }
        if let Some(word) = &entry.word {
            let hits = rpc.call("search", json!({ "query": word }))["hits"].as_array().unwrap().clone();
            let mut found: Vec<_> = hits.iter().map(|hit| hit["targetKey"].to_string()).collect();
            let key =
                |file: &String| rpc.call("get_session", json!({ "target": target(file) }))["targetKey"].to_string();
            let mut holders: Vec<_> = entry.also_found.iter().chain([file]).map(key).collect();
            found.sort();
            holders.sort();
            assert_eq!(found, holders, "{word}");
        }
    }

    let workspace = rpc.call("create_workspace", json!({ "name": "Everything" }))["workspaceId"].clone();
    let mut forks = 0;
    for row in &rows {
        let target = json!({ "target": row["target"] });
        assert!(!rpc.call("history_page", target.clone())["messages"].as_array().unwrap().is_empty());
        let turns = rpc.call("list_turns", target.clone())["turns"].as_array().unwrap().clone();
        for (index, turn) in turns.iter().enumerate().filter(|(_, turn)| turn["canFork"] == true) {
            forks += 1;
            let fork = json!({ "target": row["target"], "turnId": turn["turnId"], "operationId": forks.to_string() });
            let child = json!({ "target": { "ref": rpc.call("fork_session", fork)["ref"] } });
            assert_eq!(rpc.call("get_session", child)["userMessages"], index + 1);
        }
        rpc.call("archive_session", target);
        rpc.call("move_session", json!({ "target": row["target"], "workspaceId": workspace }));
    }
    assert!(forks >= rows.len() && rpc.finish());
    assert!(home.agent_files() == untouched, "an agent's files changed");
    run(&home, &["check"]);
}

fn copied(sample: &Path) -> Home {
    let home = Home::default();
    for file in files(sample) {
        let copy: PathBuf = home.path().join(file.strip_prefix(sample).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::write(copy, std::fs::read(file).unwrap()).unwrap();
    }
    home
}
