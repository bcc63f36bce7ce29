use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use threadkeep_model::Target;

/// Appends to a Claude Code transcript as Claude Code does. Each method returns the new record's id.
#[derive(Clone)]
pub struct Claude {
    pub path: PathBuf,
    pub id: String,
    /// The record that the next one follows. Setting it to an earlier one is a rewind.
    pub leaf: Option<String>,
    /// Unix seconds. A session with a higher number starts later.
    pub clock: i64,
    project: String,
    subagent: Option<String>,
    records: u32,
    number: u32,
}

impl Claude {
    pub(crate) fn new(home: &Path, number: u32, project: &str) -> Self {
        let (id, project) = (
            format!("{number:08x}-0000-4000-8000-000000000000"),
            Path::new("/work").join(project).to_str().unwrap().to_owned(),
        );
        let path = home
            .join(".claude/projects")
            .join(project.replace(|character: char| !character.is_ascii_alphanumeric(), "-"))
            .join(format!("{id}.jsonl"));
        let clock = 1_700_000_000 + i64::from(number) * 100_000;
        Self { path, id, leaf: None, clock, project, subagent: None, records: 0, number }
    }

    pub fn target(&self) -> Target {
        Target::by_path(self.path.to_str().unwrap())
    }

    /// Returns the prompt's id, which is the turn's.
    pub fn turn(&mut self, prompt: &str, reply: &str) -> String {
        let turn = self.prompt(prompt);
        self.reply(reply);
        turn
    }

    pub fn prompt(&mut self, text: &str) -> String {
        self.record("user", json!({ "role": "user", "content": text }))
    }

    pub fn reply(&mut self, text: &str) -> String {
        self.assistant(json!({ "type": "text", "text": text }), "end_turn")
    }

    pub fn call(&mut self, call_id: &str, tool: &str, input: Value) -> String {
        self.assistant(json!({ "type": "tool_use", "id": call_id, "name": tool, "input": input }), "tool_use")
    }

    pub fn result(&mut self, call_id: &str, output: &str) -> String {
        let block = json!({ "type": "tool_result", "tool_use_id": call_id, "content": output });
        self.record("user", json!({ "role": "user", "content": [block] }))
    }

    pub fn rename(&self, title: &str) {
        self.line(&json!({ "type": "custom-title", "customTitle": title, "sessionId": self.id }));
    }

    pub fn auto_title(&self, title: &str) {
        self.line(&json!({ "type": "ai-title", "aiTitle": title, "sessionId": self.id }));
    }

    /// Calls a subagent, which gets `task` and answers `report`.
    pub fn delegate(&mut self, call_id: &str, task: &str, report: &str) -> Self {
        self.call(call_id, "Agent", json!({ "description": "Look into it" }));
        let path = self.path.with_extension("").join(format!("subagents/agent-{call_id}.jsonl"));
        crate::append(&path.with_extension("meta.json"), &json!({ "toolUseId": call_id }).to_string());
        let subagent = Some(call_id.to_owned());
        let mut child = Self { path, leaf: None, subagent, records: self.records + 1_000_000, ..self.clone() };
        child.turn(task, report);
        self.result(call_id, "It has reported.");
        child
    }

    /// Marks the session as open in this process, as a running Claude Code does. Returns the marker.
    pub fn hold_open(&self) -> PathBuf {
        let marker = self.path.ancestors().nth(3).unwrap().join(format!("sessions/{}.json", std::process::id()));
        crate::append(
            &marker,
            &json!({ "pid": std::process::id(), "sessionId": self.id, "status": "idle" }).to_string(),
        );
        marker
    }

    pub fn line(&self, record: &Value) {
        crate::append(&self.path, &format!("{record}\n"));
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> String {
        let id = format!("msg_{}_{}", self.number, self.records);
        let usage = json!({ "input_tokens": 10, "output_tokens": 3 });
        let message = json!({
            "id": id, "role": "assistant", "model": "test-model", "content": [block], "stop_reason": stop_reason,
            "usage": usage,
        });
        self.record("assistant", message)
    }

    fn record(&mut self, kind: &str, message: Value) -> String {
        (self.records, self.clock) = (self.records + 1, self.clock + 1);
        let uuid = format!("{:08x}-0000-4000-8000-{:012x}", self.number, self.records);
        self.line(&json!({
            "type": kind, "uuid": uuid, "parentUuid": self.leaf, "sessionId": self.id, "cwd": self.project,
            "isSidechain": self.subagent.is_some(), "agentId": self.subagent, "message": message,
            "timestamp": jiff::Timestamp::from_second(self.clock).unwrap().to_string(),
        }));
        self.leaf.insert(uuid).clone()
    }
}
