use serde_json::json;
use threadkeep_testbed::{Home, append};

use crate::process::{attempt, refusal, run, run_json, sessions};

#[test]
fn a_first_command_finds_reads_and_searches_without_a_sync() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["Fix the cart"]);
    session.call("c1", "Bash", json!({ "command": "cat log" }));
    session.result("c1", &format!("{}订单 ocelot", "line\n".repeat(9000)));

    let list = run(&home, &["list"]);
    assert!(["claude-code", "shop", "Fix the cart"].iter().all(|shown| list.contains(shown)), "{list}");
    assert!(run(&home, &["search", "订单"]).contains("订单 ocelot"));
    let folded = run(&home, &["show", "fix the"]);
    assert!(folded.contains("About Fix the cart") && folded.contains("[Bash] cat log") && !folded.contains("ocelot"));
    let last = run(&home, &["show", "fix the", "--full", "--last", "1"]);
    assert!(last.contains("ocelot") && !last.contains("cat log"));
    let whole = run_json(&home, &["show", session.path.to_str().unwrap()]);
    assert!(whole["messages"][3]["parts"][0]["text"].as_str().unwrap().ends_with("ocelot"));
    assert_eq!(run_json(&home, &["sync"]), json!({ "sessions": 1, "problems": 0 }));
}

#[test]
fn rename_archive_restore_move_and_undo_work_by_id_prefix() {
    let home = Home::default();
    home.claude(1, "shop", &["one"]).delegate("call", "task", "report");
    assert!(run(&home, &["show", "00000001"]).contains("About one"), "the agent's id means the parent");
    let key = sessions(&home)[0]["targetKey"].as_str().unwrap()[..6].to_owned();

    assert_eq!(run(&home, &["rename", &key, "Named"]), "Renamed to Named\n");
    run(&home, &["archive", &key]);
    assert_eq!(run(&home, &["list"]), "");
    assert!(run(&home, &["list", "--lifecycle", "archived"]).contains("Named"));
    run(&home, &["restore", &key]);
    assert!(refusal(&home, &["move", &key, "Later"]).contains("workspace was not found"));
    assert!(run_json(&home, &["move", &key, "Later", "--create"])["ref"]["sessionId"].is_string());
    assert!(run(&home, &["list", "--workspace", "later"]).contains("Named"));
    run(&home, &["undo"]);
    assert!(run(&home, &["list", "--workspace", "shop"]).contains("Named"));
    run(&home, &["redo"]);
    run(&home, &["workspace", "merge", "Later", "shop"]);
    assert!(!run(&home, &["workspace", "list"]).contains("Later"));
}

#[test]
fn fork_copy_bulk_delete_and_a_confirmed_purge() {
    let home = Home::default();
    let path = home.claude(1, "shop", &["one", "lemur"]).path.to_str().unwrap().to_owned();
    assert!(run(&home, &["turns", &path]).contains("2  completed    lemur"));
    run(&home, &["fork", &path, "1"]);
    run(&home, &["copy", &path]);

    assert_eq!(run(&home, &["delete", "--all", "--search", "lemur"]), "Moved 2 conversations to the trash.\n");
    assert!(refusal(&home, &["purge", "--all"]).contains("--yes"));
    assert!(run(&home, &["purge", "--all", "--yes"]).contains("own files remain"));
    assert_eq!((sessions(&home).len(), run(&home, &["check"])), (1, "The library is sound.\n".to_owned()));
}

#[test]
fn an_ambiguous_name_lists_its_candidates_and_changes_nothing() {
    let home = Home::default();
    home.claude(1, "shop", &["Plan the launch"]);
    home.claude(2, "shop", &["Plan the party"]);
    let listed = refusal(&home, &["archive", "plan"]);
    assert!(listed.contains("Plan the launch") && listed.contains("Plan the party"), "{listed}");
    assert!(sessions(&home).iter().all(|session| session["lifecycle"] == "active"));

    let output = attempt(&home, &["--json", "archive", "nothing like it"]);
    let printed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &printed["error"]["sessionCode"]), (Some(1), &json!("target_not_found")));
}

#[test]
fn terminal_escapes_in_conversations_stay_inert() {
    let home = Home::default();
    let hostile = "evil \u{1b}]0;owned\u{7}\u{1b}[2J \u{9b}31m \u{202e}text\r";
    let session = home.claude(1, "sh\u{1b}op", &[hostile]);
    session.rename(hostile);
    append(&session.path, "broken\n");
    for arguments in [
        &["list"][..],
        &["search", "evil"],
        &["show", "evil"],
        &["turns", "evil"],
        &["problems"],
        &["workspace", "list"],
    ] {
        let printed = run(&home, arguments);
        assert!(
            !printed.is_empty() && !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{printed:?}"
        );
    }
}

#[test]
fn check_fails_on_a_damaged_library() {
    let home = Home::default();
    home.claude(1, "shop", &["one"]);
    run(&home, &["sync"]);
    rusqlite::Connection::open(home.library().join("library.sqlite"))
        .unwrap()
        .execute("DELETE FROM blocks", [])
        .unwrap();
    let output = attempt(&home, &["check"]);
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains("reads back"));
}
