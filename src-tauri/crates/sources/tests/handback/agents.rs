//! Homes with stand-ins for the agents' programs, and a conversation to hand to them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use threadkeep_model::{Agent, Message, MessageKind, Part};
use threadkeep_sources::Found;
use threadkeep_sources::handback::{self, Continued, Handback, NewSession, Result};

use crate::support::Home;

pub const ALL: [Agent; 5] = [Agent::ClaudeCode, Agent::Codex, Agent::GeminiCli, Agent::OpenCode, Agent::Reasonix];

const CODEX: &str = r#"read -r initialize; echo '{"id":1,"result":{}}'; read -r initialized; read -r request
echo '{"method":"thread/name/updated"}'
printf '%s\n' "$request" | sed 's/.*"threadId"/{"id"/; s/"name":/"thread_name":/; s/}$//' >> "$CODEX_HOME/session_index.jsonl"
echo '{"id":2,"result":{}}'; cat"#;

const OPENCODE: &str = r#"[ "$2" = debug ] && exec echo '{"model": "maker/large/v2"}'
IMPORT="$3" exec "$TESTS" --ignored --exact agents::opencode_import"#;

pub fn home(agent: Agent) -> Home {
    let mut home = Home::new(agent);
    fs::create_dir(home.path.join("app")).unwrap();
    install(&home, "codex", CODEX);
    install(&home, "opencode", OPENCODE);
    add_programs(&mut home);
    home
}

pub fn add_programs(home: &mut Home) {
    let path = format!("{}:/usr/bin:/bin", home.path.join("bin").display());
    home.environment = home.environment.clone().with("PATH", path).with("TESTS", std::env::current_exe().unwrap());
}

/// Another process writes the program, since one that we had open for writing could not be run by other threads.
pub fn install(home: &Home, name: &str, script: &str) {
    let text = home.write(&format!("bin/{name}.sh"), format!("#!/bin/sh\n{script}\n"));
    assert!(Command::new("install").arg(&text).arg(text.with_extension("")).status().unwrap().success());
}

#[test]
#[ignore = "run by the stand-in for `opencode import`"]
fn opencode_import() {
    let Ok(file) = std::env::var("IMPORT") else { return };
    let export: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let db = rusqlite::Connection::open(Path::new(&file).with_file_name("opencode.db")).unwrap();
    let rows = "PRAGMA synchronous = OFF;
        CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, title, directory, time_created, time_updated);
        CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, data);
        CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);";
    db.execute_batch(rows).unwrap();
    let insert = |table: &str, columns: &str, row: &Value| {
        db.execute(&format!("INSERT OR IGNORE INTO {table} SELECT ?1 ->> 'id', {columns}"), [row.to_string()]).unwrap();
    };
    insert("session", "?1 ->> 'title', ?1 ->> 'directory', ?1 ->> '$.time.created', NULL", &export["info"]);
    for message in export["messages"].as_array().unwrap() {
        insert("message", "?1 ->> 'sessionID', ?1 ->> '$.time.created', ?1", &message["info"]);
        for part in message["parts"].as_array().unwrap() {
            insert("part", "?1 ->> 'messageID', ?1 ->> 'sessionID', ?1", part);
        }
        assert!(std::env::var("FAIL_MIDWAY").is_err());
    }
}

pub trait HandingBack {
    fn agent(&self) -> &'static dyn Handback;
    fn app(&self) -> PathBuf;
    fn hand_over(&self, messages: &[Message], seed: &str) -> Result<Continued>;
    fn session(&self) -> Found;
    fn title(&self, found: &Found, title: &str) -> Result<()>;
    fn removable(&self, found: &Found) -> Result<Vec<PathBuf>>;
}

impl HandingBack for Home {
    fn agent(&self) -> &'static dyn Handback {
        handback::of(self.source.agent()).unwrap()
    }

    fn app(&self) -> PathBuf {
        self.path.join("app")
    }

    fn hand_over(&self, messages: &[Message], seed: &str) -> Result<Continued> {
        let session = NewSession { messages, title: "Tidy up", folder: &self.app(), seed };
        self.agent().continue_in(&self.scope(), &session, &self.environment)
    }

    fn session(&self) -> Found {
        self.hand_over(&conversation(), "seed").unwrap().found
    }

    fn title(&self, found: &Found, title: &str) -> Result<()> {
        self.agent().deliver_title(&self.scope(), found, title, &self.environment)
    }

    fn removable(&self, found: &Found) -> Result<Vec<PathBuf>> {
        self.agent().removable_files(&self.scope(), found, &self.environment)
    }
}

pub fn hold_lock(path: &Path) -> File {
    let file = File::create(path).unwrap();
    file.lock().unwrap();
    file
}

pub fn said(kind: MessageKind, text: &str) -> Message {
    message(kind, vec![Part::text(text)])
}

pub fn message(kind: MessageKind, parts: Vec<Part>) -> Message {
    Message::new("", kind, Some(1_780_000_000_000), parts)
}

pub fn call(id: &str, command: &str) -> Part {
    let mut call = Part::tool_call(id, "Bash", "");
    call.push_argument("command", command, false);
    call.push_argument("timeout", "5", true);
    call
}

pub fn conversation() -> Vec<Message> {
    use MessageKind::{Context, Prompt, Reply, ToolOutput};
    vec![
        said(Context, "injected rules"),
        message(Prompt, vec![Part::text("List the files 文件 <b>&"), Part::image("image/png", "aGk=")]),
        message(Reply, vec![Part::reasoning("private thought"), Part::text("Looking."), call("a", "ls")]),
        message(Reply, vec![call("b", "pwd")]),
        message(ToolOutput, vec![Part::tool_result("b", "/app", false), Part::tool_result("a", "a.txt", false)]),
        said(Reply, "One file."),
        said(Prompt, "Thanks"),
        said(Reply, "Welcome."),
    ]
}
