//! Kills the process at each step of every write into an agent's folder, and starts it again.

use serde_json::json;
use threadkeep_testbed::{Claude, Home};

use crate::crashes::kill_at;
use crate::process::{run, run_json, sessions};

const CREATING: [&str; 4] =
    ["files.journalled", "handback.create.opened", "handback.create.written", "handback.create.published"];

fn with_side_files(home: &Home) -> Claude {
    let mut session = home.claude(1, &home.folder("shop"), &["one"]);
    session.delegate("call", "task", "report");
    run(home, &["sync"]);
    session
}

#[test]
fn a_put_back_is_finished_at_the_next_start() {
    for point in CREATING {
        let home = Home::default();
        with_side_files(&home);
        let before = home.agent_files();
        std::fs::remove_dir_all(home.path().join(".claude")).unwrap();
        kill_at(&home, point, &["put-back", "one"]);
        run(&home, &["check"]);
        assert!(home.agent_files() == before && sessions(&home)[0]["sourceMissing"] == false, "{point}");
    }
}

#[test]
fn a_removal_is_finished_at_the_next_start_and_can_still_be_undone() {
    for point in ["files.journalled", "handback.remove.ready", "handback.remove.done"] {
        let home = Home::default();
        with_side_files(&home);
        let before = home.agent_files();
        kill_at(&home, point, &["delete", "one", "--from-agent", "--yes"]);
        run(&home, &["check"]);
        assert!(home.agent_files().is_empty(), "{point}");
        kill_at(&home, "handback.create.published", &["undo"]);
        run(&home, &["check"]);
        assert!(home.agent_files() == before && sessions(&home)[0]["lifecycle"] == "active", "{point}");
    }
}

#[test]
fn a_relink_never_parts_a_transcript_from_its_side_files_or_its_workspace() {
    for point in ["relink.committed", "handback.rename.ready", "handback.rename.done"] {
        let home = Home::default();
        with_side_files(&home);
        let (count, root) = (home.agent_files().len(), home.folder("store"));
        kill_at(&home, point, &["relink", "shop", &root, "--move-files", "--yes"]);
        run(&home, &["check"]);
        let files = home.agent_files();
        assert!(files.len() == count && files.keys().all(|path| path.to_str().unwrap().contains("-store/")), "{point}");
        assert_eq!((sessions(&home).len(), &run_json(&home, &["resume", "one"])["folder"]), (1, &json!(root)));
    }
}

#[test]
fn a_continuation_exists_once_after_a_crash_and_a_retry() {
    for point in CREATING.into_iter().chain(["handback.continue.written"]) {
        for agent in ["claude-code", "codex", "gemini-cli", "reasonix"] {
            let home = Home::default();
            let session = home.claude(1, &home.folder("shop"), &["one"]);
            let arguments = ["continue", session.path.to_str().unwrap(), agent, "--operation-id", "once"];
            kill_at(&home, point, &arguments);
            run(&home, &["check"]);
            let recovered = home.agent_files();
            run(&home, &arguments);
            assert!(sessions(&home).len() == 2 && home.agent_files() == recovered, "{agent} at {point}");
        }
    }
}

#[test]
fn a_title_is_delivered_once_after_a_crash_and_does_not_echo() {
    for point in ["delivery.noted", "handback.append.opened", "handback.append.written"] {
        let home = Home::default();
        let session = with_side_files(&home);
        kill_at(&home, point, &["rename", "one", "Ours"]);
        let version = sessions(&home)[0]["titleVersion"].clone();
        run(&home, &["sync"]);
        run(&home, &["check"]);
        assert_eq!(std::fs::read_to_string(&session.path).unwrap().matches("\"Ours\"").count(), 1, "{point}");
        assert_eq!(sessions(&home)[0]["titleVersion"], version);
        assert_eq!(run_json(&home, &["undo"])["changed"], 1, "an echo would have overtaken the rename");
    }
}

#[test]
fn the_vault_is_whole_after_a_crash_between_its_file_and_its_record() {
    let home = Home::default();
    let mut session = with_side_files(&home);
    session.turn("two", "more");
    kill_at(&home, "vault.written", &["sync"]);
    run(&home, &["check"]);
    session.turn("three", "more");
    run(&home, &["sync"]);
    let before = home.agent_files();
    std::fs::remove_file(&session.path).unwrap();
    run(&home, &["put-back", "one"]);
    assert!(home.agent_files() == before);
}
