use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use threadkeep_testbed::{Home, files};

use crate::process::{Rpc, attempt, command, refusal, run, run_json};

const PASSWORD: &str = "DB_PASSWORD=hunter22";

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        files(folder).iter().map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect();
    names.sort();
    names
}

#[test]
fn one_conversation_goes_whole_to_standard_output_with_its_secrets_masked() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["Fix the cart"]);
    (0..150).for_each(|number| drop(session.turn(&format!("prompt {number}"), "ok")));
    session.call("c1", "Bash", json!({ "command": "cat .env" }));
    let long = "line\n".repeat(80_000);
    session.result("c1", &format!("{long}{PASSWORD}"));

    let output = attempt(&home, &["export", "fix the"]);
    let markdown = String::from_utf8(output.stdout).unwrap();
    assert!(
        markdown.starts_with("# Fix the cart\n") && markdown.ends_with(&format!("{long}DB_PASSWORD=[masked]\n```\n"))
    );
    assert_eq!(markdown.matches("## User").count(), 151);
    assert!(String::from_utf8(output.stderr).unwrap().contains("Masked 1 secret"));
    assert!(run(&home, &["export", "fix the", "--keep-secrets"]).contains(PASSWORD));
    let calls = run(&home, &["export", "fix the", "--tools", "calls", "--format", "html"]);
    assert!(calls.starts_with("<!doctype html>") && calls.contains("cat .env") && !calls.contains("DB_PASSWORD"));
    assert_eq!(run_json(&home, &["export", "fix the"])["messages"][1]["content"], "About Fix the cart");

    let mut unread = command(&home, &["export", "fix the"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    drop(unread.stdout.take());
    assert!(unread.wait().unwrap().success(), "a reader that has seen enough is no failure");
}

#[test]
fn rewound_messages_are_left_out_or_marked() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["start"]);
    let fork = session.leaf.clone();
    session.turn("abandoned", "no");
    run(&home, &["sync"]);
    session.leaf = fork;
    session.turn("kept", "yes");

    let plain = run(&home, &["export", "start"]);
    assert!(plain.contains("kept") && !plain.contains("abandoned"));
    assert_eq!(run(&home, &["export", "start", "--rewound"]).matches("(rewound)").count(), 2);
    let document = run_json(&home, &["export", "start", "--rewound"]);
    let rewound = document["messages"].as_array().unwrap().iter().filter(|message| message["rewound"] == true);
    assert_eq!(rewound.map(|message| &message["content"]).collect::<Vec<_>>(), ["abandoned", "no"]);
}

#[test]
fn many_get_safe_distinct_private_files_and_replace_nothing() {
    let home = Home::default();
    for (number, title) in (1..).zip(["../Same", "same", PASSWORD]) {
        let mut session = home.claude(number, "shop", &[]);
        session.clock = 1_700_000_000 + i64::from(number);
        session.turn("hello", "hi");
        session.rename(title);
    }
    let export = || command(&home, &["export", "--all", "-o", "out/new"]).env("TZ", "UTC0").output().unwrap();
    assert_eq!(String::from_utf8(export().stdout).unwrap().lines().count(), 3);
    let folder = home.path().join("out/new");
    assert_eq!(names(&folder), ["2023-11-14-DB_PASSWORD-masked.md", "2023-11-14-Same.2.md", "2023-11-14-same.md"]);
    #[cfg(unix)]
    for path in files(&folder).into_iter().chain([folder.clone()]) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }

    fs::write(folder.join("2023-11-14-same.md"), "edited").unwrap();
    assert!(export().status.success());
    assert_eq!(names(&folder).len(), 6);
    assert_eq!(fs::read_to_string(folder.join("2023-11-14-same.md")).unwrap(), "edited");
    assert!(refusal(&home, &["export", "--all"]).contains("--output"));
    assert!(refusal(&home, &["export", "--all", "-o", "all.md"]).contains("one conversation"));
    assert!(refusal(&home, &["export", "--all", "-o", "out", "--overwrite"]).contains("named exactly"));
}

#[test]
fn a_named_file_sets_the_format_and_is_replaced_only_on_request() {
    let home = Home::default();
    home.claude(1, "shop", &["one"]);
    let file = home.path().join("one.html");
    fs::write(&file, "mine").unwrap();
    assert!(refusal(&home, &["export", "one", "-o", "one.html"]).contains("exists already"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
    run(&home, &["export", "one", "-o", "one.html", "--overwrite"]);
    assert!(fs::read_to_string(&file).unwrap().contains("<p>About one</p>"));
}

#[test]
fn nothing_goes_into_the_library_or_an_agents_folder() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    fs::create_dir(home.path().join("out")).unwrap();
    let mut destinations = vec!["library/a.md", ".codex/new/", "out/../.claude/a.md", session.path.to_str().unwrap()];
    #[cfg(unix)]
    {
        let elsewhere = home.path().join(".claude/empty");
        fs::create_dir(&elsewhere).unwrap();
        std::os::unix::fs::symlink(elsewhere, home.path().join("out/link")).unwrap();
        destinations.push("out/link/a.md");
    }
    let before = home.agent_files();
    for destination in destinations {
        let overwrite = if destination.ends_with('/') { "--rewound" } else { "--overwrite" };
        let reason = refusal(&home, &["export", "one", "-o", destination, overwrite]);
        assert!(reason.contains("library or an agent's folder"), "{destination}: {reason}");
    }
    assert_eq!(home.agent_files(), before);
}

#[test]
fn the_method_reports_progress_and_each_failure_and_leaves_no_partial_file() {
    let home = Home::default();
    let damaged = home.claude(1, "shop", &["damaged"]);
    run(&home, &["sync"]);
    let database = rusqlite::Connection::open(home.library().join("library.sqlite")).unwrap();
    database.execute("UPDATE blocks SET data = x'00'", []).unwrap();
    let sound = home.claude(2, "shop", &[PASSWORD]);

    let (mut rpc, folder) = (Rpc::start(&home), home.path().join("out"));
    let targets = json!([damaged.target(), { "topicId": "none" }, sound.target()]);
    let mut params =
        json!({ "selection": { "targets": targets }, "format": "json", "folder": folder, "operationId": "e1" });
    let report = rpc.call("export_sessions", params.clone());
    let codes: Value =
        report["failures"].as_array().unwrap().iter().map(|it| it["error"]["sessionCode"].clone()).collect();
    assert_eq!(codes, json!(["target_not_found", "session_damaged"]));
    assert_eq!(report["maskedSecrets"], 3, "in the title, the prompt and the reply");
    assert_eq!(json!(files(&folder)), json!([report["files"][0]["path"]]));
    rpc.wait_for(|hint| hint["params"] == json!({ "operationId": "e1", "progress": { "done": 2, "total": 2 } }));

    params["folder"] = "relative".into();
    assert!(rpc.reply("export_sessions", params)["error"]["message"].as_str().unwrap().contains("absolute"));
}

#[test]
fn json_imports_into_another_library_with_its_text_and_tool_calls() {
    let (home, other) = (Home::default(), Home::default());
    let mut session = home.claude(1, "shop", &["one"]);
    session.call("c1", "Bash", json!({ "command": "ls", "timeout": 5 }));
    session.result("c1", "cart.rs");
    let file = other.path().join("one.json");
    run(&home, &["export", "one", "-o", file.to_str().unwrap()]);
    run(&other, &["import", "one.json"]);

    let said = |home| {
        let mut messages = run_json(home, &["export", "one"])["messages"].take();
        messages.as_array_mut().unwrap().iter_mut().for_each(|message| message["id"] = Value::Null);
        messages
    };
    assert_eq!(said(&other), said(&home));
}
