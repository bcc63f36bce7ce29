//! Which files are kept, putting them back, and moving them to another project.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};
use threadkeep_model::{Agent, MessageKind};
use threadkeep_sources::Found;
use threadkeep_sources::handback::files::{self, Creation};
use threadkeep_sources::handback::{self, Error};

use crate::agents::{ALL, HandingBack, home, said};
use crate::support::{Home, snapshot};

/// A session with a spilled result, a subagent and a backup of an edited file.
pub fn claude_with_side_files() -> (Home, Found, Vec<PathBuf>) {
    let home = home(Agent::ClaudeCode);
    let found = home.session();
    let folder = found.path.with_extension("");
    let sides = [
        format!("{}/subagents/agent-a.jsonl", folder.display()),
        format!("{}/tool-results/r.txt", folder.display()),
        format!(".claude/file-history/{}/a@v1", found.key),
    ];
    let files = [found.path.clone()].into_iter().chain(sides.map(|name| home.write(&name, "{}\n"))).collect();
    (home, found, files)
}

#[test]
fn only_claude_code_and_gemini_expire_sessions() {
    let expiring: Vec<_> = ALL.into_iter().filter(|&agent| handback::of(agent).unwrap().expires_sessions()).collect();
    assert_eq!(expiring, [Agent::ClaudeCode, Agent::GeminiCli]);
    assert!(handback::of(Agent::ChatGpt).is_none());
}

#[test]
fn own_files_hold_side_files_but_no_secret_link_or_shared_file() {
    let (home, found, files) = claude_with_side_files();
    let secret = home.write(".claude/.credentials.json", "secret");
    home.write(".claude/history.jsonl", "shared");
    symlink(&secret, files[2].with_file_name("key.txt")).unwrap();
    symlink(home.path.join(".claude"), files[2].with_file_name("all")).unwrap();
    symlink(&secret, found.path.with_file_name("posing.jsonl")).unwrap();
    assert_eq!(home.agent().own_files(&home.scope(), &home.find(&found.key)), files);
    assert!(home.agent().own_files(&home.scope(), &home.find("posing")).is_empty());

    let opencode = crate::agents::home(Agent::OpenCode);
    let found = opencode.session();
    assert!(opencode.agent().own_files(&opencode.scope(), &found).is_empty());
}

#[test]
fn kept_files_bring_a_session_back_into_an_empty_home() {
    for agent in [Agent::ClaudeCode, Agent::Codex, Agent::GeminiCli, Agent::Reasonix] {
        let home = home(agent);
        // Long enough for Reasonix to keep it in a shared blob.
        let found = home.hand_over(&[said(MessageKind::Prompt, &"word ".repeat(20_000))], "seed").unwrap().found;
        let (scope, before) = (home.scope(), home.read_only());
        let paths = [home.agent().own_files(&scope, &found), home.agent().support_files(&scope, &found)].concat();
        let kept: Vec<_> = paths.iter().rev().map(|path| (path, fs::read(path).unwrap())).collect();
        fs::remove_dir_all(&scope.root).unwrap();
        for creation in [Creation::Created, Creation::Exists] {
            for (path, bytes) in &kept {
                assert_eq!(home.agent().put_back(&scope, path, &mut &bytes[..]).unwrap(), creation);
            }
        }
        let after = home.read_only();
        assert_eq!((after.messages, after.facts.project), (before.messages, before.facts.project), "{agent}");
        assert!(after.problems.is_empty());
    }
}

#[test]
fn gemini_sessions_are_redated_inside_in_both_formats() {
    let old = "2020-01-01T00:00:00.000Z";
    let message = json!({"id": "m", "timestamp": old, "type": "user", "content": "Hello"});
    let mut header = json!({"sessionId": "abcdefgh-1", "startTime": old, "lastUpdated": old});
    let log = format!("{header}\n{message}");
    header["messages"] = json!([message]);
    for (extension, text) in [("jsonl", log), ("json", format!("{header:#}"))] {
        let home = home(Agent::GeminiCli);
        let path = home.path.join(format!(".gemini/tmp/app/chats/session-2020-abcdefgh.{extension}"));
        let start = jiff::Timestamp::now().as_millisecond();
        home.agent().put_back(&home.scope(), &path, &mut text.as_bytes()).unwrap();
        let bytes = fs::read(path).unwrap();
        let last: Value = serde_json::Deserializer::from_slice(&bytes).into_iter().last().unwrap().unwrap();
        let date: jiff::Timestamp = last.get("$set").unwrap_or(&last)["lastUpdated"].as_str().unwrap().parse().unwrap();
        assert!(date.as_millisecond() >= start);
        assert_eq!(home.read_only().said(), ["prompt: Hello"]);
    }
}

#[test]
fn a_gemini_session_is_not_put_back_into_another_projects_folder() {
    let home = home(Agent::GeminiCli);
    let marker = home.write(".gemini/tmp/app/.project_root", "/newer/app");
    assert!(matches!(home.agent().put_back(&home.scope(), &marker, &mut &b"/older/app"[..]), Err(Error::Refused(_))));
}

#[test]
fn a_relink_moves_the_session_and_its_folder_and_can_be_reversed() {
    let (home, found, _) = claude_with_side_files();
    let new = home.write("néw 🧵.v2/file", "").with_file_name("");
    let (scope, before) = (home.scope(), snapshot(&home.path));
    assert!(home.agent().relink_plan(&scope, &found, &home.app()).unwrap().is_empty());
    let plan = home.agent().relink_plan(&scope, &found, &new).unwrap();
    for (from, to) in plan.iter().chain(&plan) {
        files::rename(&scope, from, to).unwrap();
    }
    let moved = home.find(&found.key);
    assert!(moved.path.parent().unwrap().to_str().unwrap().ends_with("-n-w----v2"));
    assert_eq!(home.agent().own_files(&scope, &moved).len(), 4);
    plan.iter().for_each(|(from, to)| files::rename(&scope, to, from).unwrap());
    assert_eq!(snapshot(&home.path), before);

    fs::write(&moved.path, "another session").unwrap();
    assert!(matches!(home.agent().relink_plan(&scope, &found, &new), Err(Error::Refused(_))));
}
