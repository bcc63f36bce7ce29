//! A damaged database is never replaced silently, and one command restores the automatic backup.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use threadkeep_testbed::{Home, eventually, files};

use super::damage::Damage;
use super::ledger::Ledger;
use super::{random, rounds};
use crate::process::{Rpc, attempt, refusal, run, run_json, sessions};

fn database(home: &Home) -> PathBuf {
    home.library().join("library.sqlite")
}

pub fn is_backed_up(home: &Home) -> bool {
    let has = |name: &str| home.library().join("backup").join(name).exists();
    has("backup.sqlite") && !has("due") && !has("begun")
}

/// One process, which backs up as it ends.
fn session(home: &Home, calls: &[(&str, Value)]) {
    let mut rpc = Rpc::start(home);
    rpc.call("sync", json!({}));
    calls.iter().for_each(|(method, params)| drop(rpc.call(method, params.clone())));
    assert!(rpc.finish());
}

/// Overwrites the first page of a table or index, which a process that is open may not have read yet.
fn break_tree(home: &Home, name: &str) {
    let db = rusqlite::Connection::open(database(home)).unwrap();
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let page: i64 =
        db.query_row("SELECT rootpage FROM sqlite_schema WHERE name = ?", [name], |row| row.get(0)).unwrap();
    drop(db);
    let file = std::fs::File::options().write(true).open(database(home)).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&file, &[0xEE; 8192], (page as u64 - 1) * 8192).unwrap();
}

#[test]
fn every_kind_of_damage_is_explained_and_kept_and_recovered_from() {
    let mut counts = BTreeMap::<_, u32>::new();
    let mut ledger = Ledger::new(Home::default(), random(300));
    for (_, damage) in (0..rounds(8, 32)).zip(Damage::ALL.into_iter().cycle()) {
        ledger.work(6);
        let mut rpc = Rpc::start(&ledger.home);
        (0..6).for_each(|_| ledger.change(&mut rpc));
        assert!(rpc.finish());
        let path = database(&ledger.home);
        damage.inflict(&path, &mut ledger.random);
        let (home, damaged) = (&ledger.home, std::fs::read(&path).ok());

        let checked = attempt(home, &["check"]);
        let said = String::from_utf8([checked.stdout, checked.stderr].concat()).unwrap();
        assert!(std::fs::read(&path).ok() == damaged, "{damage:?} was not left as it is");
        if checked.status.success() {
            *counts.entry("hit unused space").or_default() += 1;
        } else {
            assert!(said.contains("`threadkeep recover`"), "{damage:?}: {said}");
            let report = run_json(home, &["recover"]);
            let kept = PathBuf::from(report["keptIn"].as_str().unwrap());
            assert!(std::fs::read(kept.join("library.sqlite")).ok() == damaged, "{damage:?} was not kept");
            std::fs::remove_dir_all(kept).unwrap();
            *counts.entry(if report["upToDate"] == true { "salvaged" } else { "restored" }).or_default() += 1;
        }
        ledger.verify(None);
    }
    ledger.assert_purged_text_is_gone();
    println!("damaged databases: {counts:?}; acknowledged changes: {}", ledger.acknowledged);
}

#[test]
fn a_command_leaves_a_backup_behind_without_the_text_that_sources_have() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    session.turn("two", "zqreadable");
    run(&home, &["archive", "one"]);
    eventually("it is backed up", || is_backed_up(&home).then_some(()));
    let traces = home.traces_of("zqreadable");
    assert!(!traces.is_empty() && !traces.iter().any(|trace| trace.contains("backup")), "{traces:?}");

    assert!(refusal(&home, &["recover"]).contains("not damaged"));
    std::fs::write(database(&home), "not a database").unwrap();
    let said = refusal(&home, &["list"]);
    assert!(said.contains("damaged") && said.contains("restores the automatic backup of 20"), "{said}");
    assert!(run(&home, &["recover"]).contains("Restored the backup of 20"));
    assert_eq!(sessions(&home)[0]["lifecycle"], "archived");
    assert!(run(&home, &["search", "zqreadable"]).contains("zqreadable"));
}

#[test]
fn damage_that_is_met_mid_run_stops_all_calls_until_the_script_recovers() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    session(&home, &[]);
    let mut rpc = Rpc::start(&home);
    rpc.call("archive_session", json!({ "target": target }));
    assert_eq!(rpc.call("library_condition", json!({}))["damage"], Value::Null);
    break_tree(&home, "receipts");
    let copy = json!({ "target": target, "operationId": "copy" });
    assert_eq!(rpc.reply("copy_session", copy.clone())["error"]["data"]["sessionCode"], "library_unavailable");
    rpc.wait_for(|line| line["method"] == "library_damaged");
    assert_eq!(
        rpc.reply("restore_session", json!({ "target": target }))["error"]["data"]["sessionCode"],
        "library_unavailable"
    );
    assert!(rpc.call("library_condition", json!({}))["damage"]["backupAt"].is_number());

    assert!(refusal(&home, &["recover"]).contains("has this library open"));
    rpc.call("recover_library", json!({}));
    rpc.call("copy_session", copy);
    assert_eq!(rpc.call("sync", json!({}))["sessions"], 2);
    assert!(rpc.finish());
    run(&home, &["check"]);
}

#[test]
fn a_database_that_is_deleted_mid_run_acknowledges_nothing_more() {
    let home = Home::default();
    let target = json!({ "target": home.claude(1, "shop", &["one"]).target() });
    session(&home, &[("archive_session", target.clone())]);
    let mut rpc = Rpc::start(&home);
    rpc.call("sync", json!({}));
    std::fs::remove_file(database(&home)).unwrap();
    assert!(rpc.reply("delete_session", target.clone())["error"].is_object());
    assert!(rpc.finish());

    let mut rpc = Rpc::start(&home);
    assert_eq!(rpc.reply("list_sessions", json!({}))["error"]["data"]["sessionCode"], "library_unavailable");
    rpc.call("recover_library", json!({}));
    assert_eq!(rpc.call("get_session", target)["lifecycle"], "archived");
}

#[test]
fn what_changed_or_vanished_after_the_backup_is_saved_from_the_damaged_file_or_else_the_vault() {
    for (broken, is_salvaged) in [("prompts_by_time", true), ("blocks", false)] {
        let home = Home::default();
        let vanishing = home.claude(1, "shop", &["one"]);
        session(&home, &[]);
        let mut rpc = Rpc::start(&home);
        rpc.call("archive_session", json!({ "target": vanishing.target() }));
        rpc.kill(0);
        std::fs::remove_file(&vanishing.path).unwrap();
        break_tree(&home, broken);

        let report = run_json(&home, &["recover"]);
        assert_eq!((&report["upToDate"], &report["emptied"]), (&json!(is_salvaged), &json!(u32::from(!is_salvaged))));
        if is_salvaged {
            assert_eq!(sessions(&home)[0]["lifecycle"], "archived");
        } else {
            run(&home, &["put-back", "one"]);
        }
        assert!(run(&home, &["show", "one"]).contains("About one"));
        run(&home, &["check"]);
    }
}

#[test]
fn purged_text_is_in_no_backup_and_a_recovery_does_not_bring_it_back() {
    let home = Home::default();
    let mut secret = home.claude(1, "shop", &["zqsecret"]);
    home.claude(2, "shop", &["other"]);
    let (target, branch_point) = (json!({ "target": secret.target() }), secret.leaf.clone());
    secret.turn("rewound", "zqhidden");
    secret.leaf = branch_point;
    secret.turn("again", "done");
    session(&home, &[("delete_session", target.clone())]);
    assert!(home.traces_of("zqhidden").iter().any(|trace| trace.contains("backup")));

    let mut rpc = Rpc::start(&home);
    rpc.call("purge_session", target);
    rpc.kill(0);
    assert_eq!([home.traces_of("zqsecret"), home.traces_of("zqhidden")].concat(), [""; 0]);
    std::fs::remove_file(home.library().join("library.sqlite-wal")).unwrap();
    std::fs::write(database(&home), "not a database").unwrap();
    run(&home, &["recover"]);
    assert_eq!((sessions(&home).len(), home.traces_of("zqsecret")), (1, vec![]));

    run(&home, &["delete", "other"]);
    assert!(refusal(&home, &["purge", "--yes", "other"]).contains("damaged files"));
    std::fs::remove_dir_all(home.library().join("damaged")).unwrap();
    run(&home, &["purge", "--yes", "other"]);
}

#[test]
fn a_damaged_backup_is_made_anew_and_with_both_damaged_all_files_are_kept() {
    let home = Home::default();
    let target = json!({ "target": home.claude(1, "shop", &["one"]).target() });
    let backup = home.library().join("backup/backup.sqlite");
    session(&home, &[]);
    std::fs::write(&backup, [7; 20_000]).unwrap();
    session(&home, &[("archive_session", target)]);
    std::fs::write(database(&home), "").unwrap();
    run(&home, &["recover"]);
    assert_eq!(sessions(&home)[0]["lifecycle"], "archived");

    std::fs::remove_dir_all(home.library().join("damaged")).unwrap();
    [&backup, &database(&home)].iter().for_each(|file| std::fs::write(file, [7; 20_000]).unwrap());
    assert!(run(&home, &["recover"]).contains("no usable backup"));
    let kept = files(&home.library().join("damaged"));
    assert!(
        ["library.sqlite", "backup.sqlite", ".zst"]
            .iter()
            .all(|end| kept.iter().any(|file| file.to_str().unwrap().ends_with(end)))
    );
    assert_eq!(sessions(&home).len(), 1);
    run(&home, &["check"]);
}

#[cfg(feature = "failpoints")]
#[test]
fn a_recovery_that_is_killed_can_be_run_again() {
    for point in ["restore.built", "restore.set_aside"] {
        let home = Home::default();
        session(&home, &[("archive_session", json!({ "target": home.claude(1, "shop", &["one"]).target() }))]);
        std::fs::write(database(&home), "not a database").unwrap();
        crate::crashes::kill_at(&home, point, &["recover"]);
        assert!(refusal(&home, &["list"]).contains("damaged"));
        run(&home, &["recover"]);
        assert_eq!(sessions(&home)[0]["lifecycle"], "archived");
        let kept = files(&home.library().join("damaged"));
        assert!(kept.iter().any(|file| std::fs::read(file).unwrap() == b"not a database"), "{point}");
    }
}
