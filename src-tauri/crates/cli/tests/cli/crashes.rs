//! Kills the process at each step of an operation. This tests our ordering; it does not simulate power loss.

use serde_json::json;
use threadkeep_testbed::{Home, files};

use crate::process::{command, run, run_json, sessions};

#[track_caller]
pub fn kill_at(home: &Home, point: &str, arguments: &[&str]) {
    let output = command(home, arguments).env("THREADKEEP_KILL_AT", point).output().unwrap();
    let was_killed = !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("killed at");
    assert!(was_killed, "{arguments:?} never reached {point}: {output:?}");
}

/// Every crash of the operation, alone and followed by each crash that its recovery can then have.
fn crashes<'a>(points: &[&'a str], journalled: std::ops::Range<usize>) -> Vec<Vec<&'a str>> {
    let mut runs: Vec<_> = points.iter().map(|&point| vec![point]).collect();
    let first = points[journalled.start];
    runs.extend(
        ["recovery.entry"]
            .iter()
            .chain(&points[journalled.start + 1..journalled.end])
            .map(|&second| vec![first, second]),
    );
    runs
}

#[test]
fn an_adoption_is_finished_after_a_crash_at_any_step_of_it_or_of_its_recovery() {
    let points = ["adoption.prepared", "adoption.content_ready", "adoption.committing", "adoption.committed"];
    for points in crashes(&points, 0..4) {
        let home = Home::default();
        home.legacy("notes", "one", json!({}));
        let (untouched, key) = (home.agent_files(), sessions(&home)[0]["targetKey"].clone());
        let workspace = run_json(&home, &["workspace", "create", "Kept"])["workspaceId"].clone();

        kill_at(&home, points[0], &["move", "one", "Kept"]);
        points[1..].iter().for_each(|point| kill_at(&home, point, &["list"]));
        run(&home, &["check"]);
        let [session] = &sessions(&home)[..] else { panic!("a duplicate row after {points:?}") };
        assert_eq!(
            (&session["targetKey"], &session["workspaceId"], &session["lifecycleGeneration"]),
            (&key, &workspace, &json!("1"))
        );
        assert!(session["target"]["ref"].is_object() && home.agent_files() == untouched, "{points:?}");
    }
}

#[test]
fn a_fork_or_copy_is_whole_or_absent_after_a_crash_and_its_retry_leaves_one_child() {
    for point in ["derive.resolved", "derive.child_written", "derive.receipt_written", "derive.committed"] {
        for (verb, prompts) in [(&["copy"][..], 2), (&["fork", "1"], 1)] {
            let home = Home::default();
            let session = home.claude(1, "shop", &["one", "two"]);
            let arguments =
                [&[verb[0], session.path.to_str().unwrap()], &verb[1..], &["--operation-id", "once"]].concat();

            kill_at(&home, point, &arguments);
            run(&home, &["check"]);
            assert_eq!(sessions(&home).len(), if point == "derive.committed" { 2 } else { 1 }, "{point}");
            let child = run_json(&home, &arguments)["targetKey"].clone();
            let listed = sessions(&home);
            assert_eq!(
                (listed.len(), &listed[0]["targetKey"], &listed[0]["userMessages"]),
                (2, &child, &json!(prompts)),
                "{point}"
            );
        }
    }
}

#[test]
fn a_purge_is_whole_or_absent_after_a_crash_at_any_step_of_it_or_of_its_recovery() {
    let points = [
        "purge.erasing",
        "purge.tombstoned",
        "purge.backup_rewritten",
        "purge.vault_emptied",
        "purge.index_deleted",
        "purge.index_rewritten",
        "purge.compacted",
    ];
    for points in crashes(&points, 1..7) {
        let home = Home::default();
        home.claude(1, "shop", &["zqsecret"]);
        home.claude(2, "shop", &["bystander"]);
        run(&home, &["sync"]);
        run(&home, &["delete", "zqsecret"]);

        kill_at(&home, points[0], &["purge", "zqsecret", "--yes"]);
        points[1..].iter().for_each(|point| kill_at(&home, point, &["list"]));
        run(&home, &["check"]);
        let is_absent = points == ["purge.erasing"];
        assert_eq!(
            (sessions(&home).len() == 2, !home.traces_of("zqsecret").is_empty()),
            (is_absent, is_absent),
            "{points:?}"
        );
        assert!(run(&home, &["search", "bystander"]).contains("bystander"));
    }
}

#[test]
fn a_sidecar_holds_the_old_title_or_the_new_after_a_crash_and_the_library_agrees() {
    let points = [
        ("sidecar.locked", "Old"),
        ("sidecar.written", "Old"),
        ("sidecar.renamed", "New"),
        ("title.source_saved", "New"),
    ];
    for (point, title) in points {
        let home = Home::default();
        let session = home.legacy("notes", "one", json!({ "custom_title": "Old", "unknown": 1 }));
        let path = session.path.to_str().unwrap();

        kill_at(&home, point, &["rename", path, "New"]);
        run(&home, &["check"]);
        assert_eq!(
            (&session.meta()["custom_title"], &sessions(&home)[0]["title"]),
            (&json!(title), &json!(title)),
            "{point}"
        );
        run(&home, &["rename", path, "Retried"]);
        assert_eq!((&session.meta()["custom_title"], &session.meta()["unknown"]), (&json!("Retried"), &json!(1)));
        assert_eq!(files(session.path.parent().unwrap()).len(), 3, "only the transcript, its sidecar and the lock");
    }
}

#[test]
fn a_read_that_was_killed_between_its_transactions_goes_on_without_doubling_anything() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    (0..1500).for_each(|turn| drop(session.turn(&format!("p{turn}"), "r")));
    kill_at(&home, "sync.batch_committed", &["sync"]);
    run(&home, &["check"]);
    assert_eq!(
        (&sessions(&home)[0]["userMessages"], &sessions(&home)[0]["usage"]["output"]),
        (&json!(1500), &json!(4500))
    );
    run(&home, &["check"]);
}

#[test]
fn what_a_killed_first_read_had_stored_stays_when_the_file_then_goes() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    (0..1500).for_each(|turn| drop(session.turn(&format!("p{turn}"), "r")));
    kill_at(&home, "sync.batch_committed", &["sync"]);
    std::fs::remove_file(&session.path).unwrap();
    assert!(run(&home, &["show", "p0"]).contains("p999"));
}
