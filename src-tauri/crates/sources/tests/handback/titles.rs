use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use threadkeep_model::Agent;
use threadkeep_sources::handback::Error;

use crate::agents::{HandingBack, hold_lock, home, install};
use crate::support::snapshot;

const TITLE: &str = r#"新 "title" <&> \ $(x)"#;
const LOGS: [Agent; 3] = [Agent::ClaudeCode, Agent::GeminiCli, Agent::Reasonix];

#[test]
fn a_title_is_read_back_exactly_and_changes_no_message_or_date() {
    for agent in LOGS.into_iter().chain([Agent::Codex]) {
        let home = home(agent);
        let found = home.session();
        let old = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        File::open(&found.files[0]).unwrap().set_modified(old).unwrap();
        let before = home.read_only();
        assert!(home.agent().takes_title(&found));
        home.title(&found, TITLE).unwrap();

        let after = home.read_only();
        assert_eq!(after.title(), Some(TITLE), "{agent}");
        assert_eq!((&after.messages, after.facts.updated_at), (&before.messages, before.facts.updated_at), "{agent}");
        assert!(after.problems.is_empty());
        assert_eq!(fs::metadata(&found.files[0]).unwrap().modified().unwrap(), old);
    }
}

#[test]
fn a_repeated_title_is_written_once_and_an_empty_one_clears() {
    for agent in LOGS {
        let home = home(agent);
        let found = home.session();
        home.title(&found, TITLE).unwrap();
        let once = snapshot(&home.path);
        home.title(&found, TITLE).unwrap();
        assert_eq!(snapshot(&home.path), once);
        home.title(&found, "").unwrap();
        assert_eq!(home.read_only().title().unwrap_or_default(), "", "{agent}");
    }
}

#[test]
fn a_title_follows_half_a_line_on_a_line_of_its_own() {
    for agent in [Agent::ClaudeCode, Agent::GeminiCli] {
        let home = home(agent);
        let found = home.session();
        home.append(found.path.to_str().unwrap(), r#"{"type":"us"#);
        home.title(&found, TITLE).unwrap();
        assert_eq!(home.read_only().title(), Some(TITLE));
    }
}

#[test]
fn a_title_never_recreates_a_deleted_session() {
    for agent in LOGS.into_iter().chain([Agent::Codex]) {
        let home = home(agent);
        let found = home.session();
        fs::remove_file(&found.files[0]).unwrap();
        assert!(matches!(home.title(&found, TITLE), Err(Error::Absent(_))));
        assert!(!found.files[0].exists());
    }
}

#[test]
fn reasonix_is_left_alone_while_open_torn_or_damaged() {
    let home = home(Agent::Reasonix);
    let found = home.session();
    let generation = || fs::read_to_string(&found.files[1]).unwrap().contains(r#""writerGeneration": 2"#);
    for path in [found.path.with_file_name(format!(".{}.ownership.lock", found.key)), found.path.join("writer.lock")] {
        let lock = hold_lock(&path);
        assert!(matches!(home.title(&found, TITLE), Err(Error::Busy(_))));
        lock.unlock().unwrap();
    }
    let whole = fs::read(&found.files[0]).unwrap();
    for (tail, is_temporary) in [(&b"RX4F\0\0"[..], true), (&[7; 40], false)] {
        fs::write(&found.files[0], [&whole, tail].concat()).unwrap();
        assert_eq!(home.title(&found, TITLE).unwrap_err().is_temporary(), is_temporary);
        assert_eq!(fs::read(&found.files[0]).unwrap().len(), whole.len() + tail.len());
    }
    assert!(!generation());
    fs::write(&found.files[0], whole).unwrap();
    home.title(&found, TITLE).unwrap();
    assert!(generation());
}

#[test]
fn codex_failures_are_told_apart_and_leave_no_process() {
    let mut home = home(Agent::Codex);
    let found = home.session();
    let refusal = r#"sleep 600 & echo $! > "$HOME/helper"; echo '{"id":1,"error":{"message":"no"}}'; wait"#;
    install(&home, "codex", refusal);
    assert!(matches!(home.title(&found, TITLE), Err(Error::Refused(_))));
    let helper = fs::read_to_string(home.path.join("helper")).unwrap();
    let is_gone = || {
        let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", helper.trim()]).output().unwrap();
        matches!(state.stdout.first(), None | Some(b'Z'))
    };
    assert!((0..5000).any(|_| is_gone()));

    install(&home, "codex", "exit 2");
    assert!(matches!(home.title(&found, TITLE), Err(Error::Failed(_))));
    home.environment = home.environment.clone().with("PATH", home.app());
    assert!(matches!(home.title(&found, TITLE), Err(Error::Absent(_))));
}
