//! One conversation written in every format, for the tests that hold for all readers.

mod claude;
mod codex;
mod frames;
mod gemini;
mod opencode;
mod reasonix;
mod store;

use serde_json::{Value, json};
use threadkeep_model::Agent;
use threadkeep_sources::Found;

pub use self::frames::{CODEC, frames, manifest};
use crate::reader::{Home, lines};

#[derive(Clone, Debug)]
pub enum Act {
    Prompt(String),
    Reply(String),
    /// This many calls at once, then their results.
    Tools(usize),
    Compact,
    Interrupt,
    /// Takes back the last prompt and what followed, in formats that can.
    Rewind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Claude,
    CodexPaginated,
    CodexLegacy,
    CodexBare,
    ReasonixPlain,
    ReasonixList,
    ReasonixGraph,
    ReasonixV3,
    ReasonixFrames,
    GeminiLog,
    GeminiDocument,
    OpenCodeDatabase,
    OpenCodeFiles,
}

use Format::*;

pub const LINE_FORMATS: [Format; 9] =
    [Claude, CodexPaginated, CodexLegacy, CodexBare, ReasonixPlain, ReasonixList, ReasonixGraph, ReasonixV3, GeminiLog];
pub const THREAD: &str = "11111111-1111-4111-8111-111111111111";

/// Those that are one file, which grows by appending.
pub fn log_formats() -> impl Iterator<Item = Format> {
    LINE_FORMATS.into_iter().chain([ReasonixFrames])
}

pub fn all_formats() -> impl Iterator<Item = Format> {
    log_formats().chain([GeminiDocument, OpenCodeDatabase, OpenCodeFiles])
}

pub fn chat(texts: &[&str]) -> Vec<Act> {
    let act = |(index, text): (usize, &&str)| [Act::Prompt, Act::Reply][index % 2](text.to_string());
    texts.iter().enumerate().map(act).collect()
}

pub fn time(second: usize) -> String {
    jiff::Timestamp::from_second(1_780_000_000 + second as i64).unwrap().to_string()
}

impl Format {
    pub fn path(self) -> &'static str {
        match self {
            Claude => ".claude/projects/-app/s.jsonl",
            CodexPaginated | CodexLegacy | CodexBare => {
                ".codex/sessions/2026/05/28/rollout-2026-05-28T10-00-00-11111111-1111-4111-8111-111111111111.jsonl"
            }
            ReasonixPlain => ".reasonix/sessions/s.jsonl",
            ReasonixList | ReasonixGraph => ".reasonix/sessions/s.events.jsonl",
            ReasonixV3 => ".reasonix/sessions-v3/s/events.jsonl",
            ReasonixFrames => ".reasonix/sessions-v4/s/events.frames",
            GeminiLog => ".gemini/tmp/app/chats/session-2026-05-28T10-00-11111111.jsonl",
            GeminiDocument => ".gemini/tmp/app/chats/session-2026-05-28T10-00-11111111.json",
            OpenCodeDatabase => ".local/share/opencode/opencode.db",
            OpenCodeFiles => ".local/share/opencode/storage/session/app/s.json",
        }
    }

    pub fn agent(self) -> Agent {
        match self {
            Claude => Agent::ClaudeCode,
            CodexPaginated | CodexLegacy | CodexBare => Agent::Codex,
            GeminiLog | GeminiDocument => Agent::GeminiCli,
            OpenCodeDatabase | OpenCodeFiles => Agent::OpenCode,
            _ => Agent::Reasonix,
        }
    }

    /// A home whose one session has these bytes.
    pub fn home(self, bytes: impl AsRef<[u8]>) -> Home {
        let home = Home::new(self.agent());
        self.write_side_files(&home.path.join(self.path()));
        home.write(self.path(), bytes);
        home
    }

    /// A session that was found, and whose file is now empty.
    pub fn emptied(self) -> (Home, Found) {
        let home = self.home(self.bytes(&[]));
        let found = home.only();
        home.write(self.path(), "");
        (home, found)
    }

    pub fn bytes(self, acts: &[Act]) -> Vec<u8> {
        let records = self.records(acts);
        if self == ReasonixFrames { records.iter().flat_map(frames).collect() } else { lines(&records).into() }
    }

    pub fn records(self, acts: &[Act]) -> Vec<Value> {
        let mut writer = Writer { format: self, records: Vec::new(), history: Vec::new(), count: 0, seq: 1 };
        let meta = json!({"id": THREAD, "timestamp": time(0), "cwd": "/app"});
        match self {
            CodexBare => writer.records.push(meta),
            CodexPaginated | CodexLegacy => writer.codex("session_meta", meta),
            GeminiLog => writer.records.push(json!({"sessionId": THREAD, "startTime": time(0)})),
            _ => {}
        }
        for act in acts {
            match self.agent() {
                Agent::ClaudeCode => writer.claude_act(act),
                Agent::Codex => writer.codex_act(act),
                Agent::GeminiCli => writer.gemini_act(act),
                Agent::OpenCode => writer.opencode_act(act),
                _ => writer.reasonix_act(act),
            }
        }
        writer.records
    }
}

struct Writer {
    format: Format,
    records: Vec<Value>,
    /// The live messages: id, whether it is a prompt, and the message.
    history: Vec<(String, bool, Value)>,
    count: usize,
    seq: usize,
}

impl Writer {
    fn id(&mut self) -> String {
        self.count += 1;
        format!("m{}", self.count)
    }

    fn leaf(&self) -> Option<String> {
        self.history.last().map(|(id, ..)| id.clone())
    }

    fn take_back(&mut self) -> Vec<String> {
        let prompt = self.history.iter().rposition(|(_, is_prompt, _)| *is_prompt).unwrap_or(self.history.len());
        self.history.drain(prompt..).map(|(id, ..)| id).collect()
    }
}
