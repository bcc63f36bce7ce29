//! Whatever a conversation, a title or a folder's name holds, it stays text in a terminal and in a shell.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;
use threadkeep_testbed::{Home, append};

use crate::process::{attempt, run, run_json, sessions};

/// Clears the screen, sets the window's title and the clipboard, overprints, and reverses what follows.
const CONTROLS: &str = "\x1b[2J\x1b]0;t\x07\x1b]52;c;eA==\x1b\\\u{9b}31m\u{90}\r\x08\x7f\u{202e}\u{2066}";
const METACHARACTERS: &str = r#"$(touch pwned) `touch pwned`; touch pwned & ' " \ * ! #"#;

fn is_live(character: char) -> bool {
    (character.is_control() && !matches!(character, '\n' | '\t'))
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn hostile(word: &str) -> String {
    format!("{word} {CONTROLS} {METACHARACTERS} end")
}

#[test]
fn no_command_prints_a_control_that_came_from_a_conversation_a_title_or_a_folder() {
    let home = Home::default();
    let project = home.folder(&hostile("project"));
    let mut session = home.claude(1, &project, &[&hostile("prompt")]);
    session.prompt("again");
    session.call("call", &hostile("tool"), json!({ "command": hostile("input") }));
    session.result("call", &hostile("output"));
    session.reply(&hostile("reply"));
    session.rename(&hostile("title"));
    home.claude(2, &hostile("gone"), &[&hostile("title twin")]);
    let source = home.folder(&hostile("source"));
    append(&std::path::Path::new(&source).join("projects").join(hostile("p")).join("broken.jsonl"), "{\"type\n{}\n");
    let (export, name) = (home.folder(&hostile("export")), hostile("name"));

    let id = &session.id[..8];
    let commands: &[&[&str]] = &[
        &["source", "add", "claude-code", &source],
        &["sync"],
        &["list"],
        &["search", "reply"],
        &["search", "output", "--in", id],
        &["show", id],
        &["show", id, "--full", "--context"],
        &["show", "title"],
        &["turns", id],
        &["workspace", "list"],
        &["source", "list"],
        &["storage"],
        &["problems"],
        &["relink"],
        &["resume", id],
        &["continue", id, "codex"],
        &["export", id],
        &["export", id, "--format", "html"],
        &["export", id, "--output", &export],
        &["delete", id, "--from-agent"],
        &["rename", id, &name],
        &["pin", id],
    ];
    for arguments in commands {
        for format in [&[][..], &["--json"]] {
            let output = attempt(&home, &[arguments, format].concat());
            let is_refused = !output.status.success();
            let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(!text.is_empty() && !text.contains(is_live), "{arguments:?} {format:?}: {text:?}");
            assert!(!is_refused || text.contains("fits several") || arguments[0] == "source", "{arguments:?}: {text}");
        }
    }
    assert_eq!(run_json(&home, &["show", id])["messages"][0]["parts"][0]["text"], hostile("prompt"));
    assert!(sessions(&home).iter().any(|session| session["project"] == project));
}

#[test]
fn a_resume_command_runs_the_agent_in_its_folder_and_nothing_else() {
    let home = Home::default();
    let project = home.folder(&hostile("project\nsecond line"));
    let session = home.claude(1, &project, &["one"]);
    let agent = home.path().join("bin/claude");
    append(&agent, "#!/bin/sh\nprintf '%s|%s' \"$PWD\" \"$*\"\n");
    std::fs::set_permissions(&agent, std::fs::Permissions::from_mode(0o755)).unwrap();

    let line = run(&home, &["resume", "one"]);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &line]).env_clear().env("PATH", format!("{}/bin:/usr/bin:/bin", home.path().display()));
    let output = shell.current_dir(home.path()).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{project}|--resume {}", session.id));
    assert!(!threadkeep_testbed::files(home.path()).iter().any(|file| file.ends_with("pwned")));
}
