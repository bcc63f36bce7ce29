//! A disk that is full, and a library that cannot be written.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rand::RngExt;
use serde_json::json;
use threadkeep_testbed::{Home, files};

use super::ledger::Ledger;
use super::{random, rounds};
use crate::process::{Rpc, after_shell, command, run, run_json};

const NOBODY: u32 = 65534;

/// Makes changes until one is refused, which must be for want of space. Returns whether one was.
fn work_until_refused(ledger: &mut Ledger, mut rpc: Rpc, make_room: impl FnOnce()) -> bool {
    let logs = ledger.home.library().join("logs");
    let assert_clear = |reply: &serde_json::Value| {
        let log = || files(&logs).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect::<String>();
        assert!(
            reply["error"]["message"].as_str().is_none_or(|message| message.contains(" full")),
            "{reply}\n{}",
            log()
        );
    };
    let synced = rpc.reply("sync", json!({}));
    assert_clear(&synced);
    let mut refused = None;
    for _ in 0..10 {
        let change = ledger.choose();
        let reply = rpc.reply(change.method, change.params.clone());
        if reply["error"].is_object() {
            // A session that could not be read yet is not there to be changed.
            if !(synced["error"].is_object() && reply["error"]["data"]["sessionCode"] == "invalid_selector") {
                assert_clear(&reply);
            }
            refused = Some(change);
            break;
        }
        ledger.acknowledge(change, &reply);
    }
    assert!(!rpc.call("list_sessions", json!({ "lifecycle": "all" }))["sessions"].as_array().unwrap().is_empty());
    assert!(rpc.finish());
    make_room();
    let was_refused = refused.is_some() || synced["error"].is_object();
    ledger.verify(refused);
    was_refused
}

#[test]
fn a_full_disk_refuses_changes_clearly_and_loses_nothing() {
    let Some(disk) = std::env::var_os("SMALL_DISK") else { return run_again_on_a_small_disk() };
    let (disk, home) = (Path::new(&disk), Home::default());
    std::fs::create_dir(disk.join("library")).unwrap();
    std::os::unix::fs::symlink(disk.join("library"), home.library()).unwrap();
    // Elsewhere, so that a failing test can show the cause.
    std::os::unix::fs::symlink(home.folder("logs"), home.library().join("logs")).unwrap();
    let (mut ledger, ballast, mut refusals) = (Ledger::new(home, random(100)), disk.join("ballast"), 0);
    (0..3).for_each(|_| ledger.work(5));
    ledger.verify(None);
    for round in 0..rounds(4, 16) {
        ledger.work(10);
        // In turn: full from the start, and full once the library is open.
        let early = (round % 2 == 1).then(|| Rpc::start(&ledger.home)).map(|mut rpc| {
            rpc.call("undo_state", json!({}));
            rpc
        });
        assert!(std::fs::write(&ballast, vec![1; 64 << 20]).is_err());
        let room = if round < 2 { 0 } else { ledger.random.random_range(0..600_000) };
        let file = std::fs::File::options().write(true).open(&ballast).unwrap();
        file.set_len(file.metadata().unwrap().len() - room).unwrap();
        drop(file);
        assert!(!run(&ledger.home, &["list", "--lifecycle", "all"]).is_empty());
        let rpc = early.unwrap_or_else(|| Rpc::start(&ledger.home));
        refusals += u32::from(work_until_refused(&mut ledger, rpc, || std::fs::remove_file(&ballast).unwrap()));
    }
    assert!(refusals >= 2);
    ledger.assert_purged_text_is_gone();
    println!(
        "full disks: {}; with a refusal: {refusals}; acknowledged changes: {}",
        rounds(4, 16),
        ledger.acknowledged
    );
}

/// Runs that test again in a mount namespace of its own.
fn run_again_on_a_small_disk() {
    let disk = Home::default();
    let mounted = |program: &Path| {
        let mut command = Command::new("unshare");
        let script = r#"mount -t tmpfs -o size=48m tmpfs "$SMALL_DISK" && exec "$@""#;
        command.args(["-Urm", "sh", "-c", script, "sh"]).arg(program).env("SMALL_DISK", disk.path());
        command
    };
    if !mounted(Path::new("true")).status().is_ok_and(|status| status.success()) {
        return println!("skipped: no small disk can be mounted here, so only the file size limit is tested");
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let output = mounted(&std::env::current_exe().unwrap()).args(["--exact", &name, "--nocapture"]).output().unwrap();
    let counts =
        String::from_utf8_lossy(&output.stdout).lines().find(|line| line.contains("full disks")).map(String::from);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    println!("{}", counts.unwrap());
}

#[test]
fn a_limit_on_file_size_refuses_changes_clearly_and_loses_nothing() {
    let (mut ledger, mut refusals) = (Ledger::new(Home::default(), random(101)), 0);
    (0..3).for_each(|_| ledger.work(5));
    ledger.verify(None);
    for _ in 0..rounds(2, 6) {
        ledger.work(10);
        let limit = format!("trap '' XFSZ; ulimit -f {}", ledger.random.random_range(70..400));
        let rpc = Rpc::spawn(&mut after_shell(&ledger.home, &limit, &["rpc"]));
        refusals += u32::from(work_until_refused(&mut ledger, rpc, || ()));
    }
    assert!(refusals > 0);
    println!("file size limits: {}; with a refusal: {refusals}", rounds(2, 6));
}

#[test]
fn a_read_only_library_can_be_read_and_searched_and_refuses_changes_clearly() {
    for (read_only, was_killed) in [("", false), ("", true), ("library.sqlite", false)] {
        let home = Home::default();
        let prompts = ["filler"; 600];
        let (mut first, _) = (home.claude(1, "shop", &["pelican"]), home.claude(2, "shop", &prompts));
        run(&home, &["sync"]);
        threadkeep_testbed::eventually("it is backed up", || {
            (super::recovery::is_backed_up(&home) && !home.library().join("library.sqlite-wal").exists()).then_some(())
        });
        let mut rpc = Rpc::start(&home);
        rpc.call("set_title", json!({ "target": first.target(), "title": "Mine" }));
        rpc.call("sync", json!({}));
        assert!(if was_killed { rpc.kill(0).is_none() } else { rpc.finish() });
        first.turn("written later", "unread");

        // Root may write anything, so then the commands run as a user who owns nothing else.
        let is_root = home.path().metadata().unwrap().uid() == 0;
        let shell = |script: &str| {
            assert!(Command::new("sh").args(["-c", script]).current_dir(home.path()).status().unwrap().success());
        };
        shell(&format!("{} chmod -R a-w library/{read_only}", if is_root { "chown -R 65534 . &&" } else { "" }));
        let as_user = |arguments: &[&str]| {
            let mut command = command(&home, arguments);
            let output = if is_root { command.uid(NOBODY) } else { &mut command }.output().unwrap();
            (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
        };
        let database = || std::fs::read(home.library().join("library.sqlite")).unwrap();
        let (before, count) = (database(), files(&home.library()).len());
        for (arguments, wanted) in [
            (&["list"][..], "Mine"),
            (&["show", "Mine"], "About pelican"),
            (&["export", "Mine"], "About pelican"),
            (&["check"], "sound"),
            (&["search", "pelican"], "Mine"),
        ] {
            let (succeeded, text) = as_user(arguments);
            assert!(succeeded && text.contains(wanted) && !text.contains("threadkeep:"), "{arguments:?}: {text}");
        }
        for arguments in [&["rename", "Mine", "Other"][..], &["archive", "Mine"], &["copy", "Mine"]] {
            let (succeeded, text) = as_user(arguments);
            assert!(!succeeded && text.contains("read-only"), "{arguments:?}: {text}");
        }
        assert!(database() == before && files(&home.library()).len() == count);

        shell("chmod -R u+w library");
        assert_eq!(run_json(&home, &["show", "Mine"])["messages"].as_array().unwrap().len(), 4);
        run(&home, &["check"]);
    }
    println!("read-only libraries: 3");
}
