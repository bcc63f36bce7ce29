//! One conversation written in every format, for the tests that hold for all readers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use threadkeep_model::Agent;

use crate::support::Home;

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
}

use Format::*;

pub const LINE_FORMATS: [Format; 8] =
    [Claude, CodexPaginated, CodexLegacy, CodexBare, ReasonixPlain, ReasonixList, ReasonixGraph, ReasonixV3];
pub const THREAD: &str = "11111111-1111-4111-8111-111111111111";
pub const CODEC: &str = "reasonix.session.linear/v4";

pub fn all_formats() -> impl Iterator<Item = Format> {
    LINE_FORMATS.into_iter().chain([ReasonixFrames])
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
        }
    }

    /// A home whose one session has these bytes.
    pub fn home(self, bytes: impl AsRef<[u8]>) -> Home {
        let home = Home::new(match self {
            Claude => Agent::ClaudeCode,
            CodexPaginated | CodexLegacy | CodexBare => Agent::Codex,
            _ => Agent::Reasonix,
        });
        match self {
            ReasonixList | ReasonixGraph => home.write(ReasonixPlain.path(), ""),
            ReasonixV3 => home.write(".reasonix/sessions-v3/s/manifest.json", r#"{"schemaVersion":3}"#),
            ReasonixFrames => home.write(".reasonix/sessions-v4/s/manifest.json", manifest().to_string()),
            _ => home.path.clone(),
        };
        home.write(self.path(), bytes);
        home
    }

    pub fn bytes(self, acts: &[Act]) -> Vec<u8> {
        let records = self.records(acts);
        if self == ReasonixFrames {
            records.iter().flat_map(frames).collect()
        } else {
            crate::support::lines(&records).into()
        }
    }

    pub fn records(self, acts: &[Act]) -> Vec<Value> {
        let mut writer = Writer { format: self, records: Vec::new(), history: Vec::new(), count: 0, seq: 1 };
        let meta = json!({"id": THREAD, "timestamp": time(0), "cwd": "/app"});
        match self {
            CodexBare => writer.records.push(meta),
            CodexPaginated | CodexLegacy => writer.codex("session_meta", meta),
            _ => {}
        }
        for act in acts {
            match self {
                Claude => writer.claude_act(act),
                CodexPaginated | CodexLegacy | CodexBare => writer.codex_act(act),
                _ => writer.reasonix_act(act),
            }
        }
        writer.records
    }
}

pub fn manifest() -> Value {
    json!({"schemaVersion": 4, "codec": CODEC, "storageRevision": 3, "createdAt": time(0)})
}

/// A commit of the line-based store, as frames.
pub fn frames(commit: &Value) -> Vec<u8> {
    let events = commit["events"].as_array().unwrap();
    let mut records = vec![json!({
        "recordType": "batch/begin", "firstSeq": commit["firstSeq"], "eventCount": events.len(),
        "createdAt": commit["createdAt"],
    })];
    for mut event in events.iter().cloned() {
        if let Some(payload) = event.get_mut("payload") {
            *payload = STANDARD.encode(payload.to_string()).into();
        }
        records.push(json!({"recordType": "batch/event", "event": event}));
    }
    let covered: String = records.iter().map(|record| format!("{record}\0")).collect();
    records.push(json!({"recordType": "batch/end", "sha256": hex::encode(Sha256::digest(covered))}));
    let frame = |record: &Value| {
        let json = record.to_string();
        let packed = zstd::bulk::compress(json.as_bytes(), 1).unwrap();
        [&b"RX4F"[..], &(packed.len() as u32).to_be_bytes(), &(json.len() as u32).to_be_bytes(), &packed].concat()
    };
    records.iter().flat_map(frame).collect()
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

    fn claude(&mut self, kind: &str, parent: Option<String>, message: Value) -> String {
        let (id, timestamp) = (self.id(), time(self.count));
        self.history.push((id.clone(), message["content"].is_string(), Value::Null));
        self.records.push(json!({
            "parentUuid": parent, "type": kind, "message": message, "uuid": id, "timestamp": timestamp, "cwd": "/app",
        }));
        id
    }

    fn claude_act(&mut self, act: &Act) {
        let response = self.id();
        let reply = |block| json!({"id": response, "model": "m", "content": [block], "usage": {"output_tokens": 2}});
        let text = |text: &str| json!({"type": "text", "text": text});
        match act {
            Act::Prompt(words) => drop(self.claude("user", self.leaf(), json!({"content": words}))),
            Act::Reply(words) => drop(self.claude("assistant", self.leaf(), reply(text(words)))),
            Act::Tools(count) => {
                let call =
                    |n| json!({"type": "tool_use", "id": format!("{response}-{n}"), "name": "Bash", "input": {}});
                let uses: Vec<_> = (0..*count).map(|n| self.claude("assistant", self.leaf(), reply(call(n)))).collect();
                for (n, parent) in uses.into_iter().enumerate() {
                    let result =
                        json!({"type": "tool_result", "tool_use_id": format!("{response}-{n}"), "content": "ok"});
                    self.claude("user", Some(parent), json!({"content": [result]}));
                }
            }
            Act::Compact => {
                self.records.push(json!({
                    "type": "system", "subtype": "compact_boundary", "uuid": response, "parentUuid": null,
                    "logicalParentUuid": self.leaf(),
                }));
                self.claude("user", Some(response.clone()), json!({"content": [text("So far")]}));
                self.records.last_mut().unwrap()["isCompactSummary"] = true.into();
            }
            Act::Interrupt => {
                self.claude("user", self.leaf(), json!({"content": [text("[Request interrupted by user]")]}));
            }
            Act::Rewind => drop(self.take_back()),
        }
    }

    fn codex(&mut self, kind: &str, mut payload: Value) {
        let mut record = json!({"timestamp": time(self.records.len() / 3), "type": kind});
        match self.format {
            CodexBare if kind == "response_item" => return self.records.push(payload),
            CodexBare => return,
            CodexPaginated if kind == "response_item" => payload["id"] = self.id().into(),
            _ => {}
        }
        if self.format == CodexPaginated {
            record["ordinal"] = self.records.len().into();
        }
        record["payload"] = payload;
        self.records.push(record);
    }

    /// An event of the one kind of file or the other.
    fn codex_event(&mut self, paginated: Value, legacy: Option<Value>) {
        let event = if self.format == CodexPaginated { Some(paginated) } else { legacy };
        event.into_iter().for_each(|event| self.codex("event_msg", event));
    }

    fn codex_act(&mut self, act: &Act) {
        let message = |role, text: &str| json!({"type": "message", "role": role, "content": [{"text": text}]});
        let item = |item| json!({"type": "item_completed", "item": item});
        let name = self.id();
        match act {
            Act::Prompt(text) => {
                self.codex_event(json!({"type": "task_started"}), None);
                self.codex("response_item", message("user", text));
                let shown = item(json!({"type": "UserMessage", "id": name, "content": [{"text": text}]}));
                self.codex_event(shown, Some(json!({"type": "user_message", "message": text})));
            }
            Act::Reply(text) => {
                let shown = item(json!({"type": "AgentMessage", "id": name, "content": [{"text": text}]}));
                self.codex_event(shown, Some(json!({"type": "agent_message", "message": text})));
                self.codex("response_item", message("assistant", text));
                let used = json!({"input_tokens": self.count});
                let info = json!({"total_token_usage": used, "last_token_usage": used});
                self.codex("event_msg", json!({"type": "token_count", "info": info}));
                self.codex_event(json!({"type": "task_complete"}), None);
            }
            Act::Tools(count) => {
                let calls = || (0..*count).map(|n| format!("{name}-{n}"));
                for id in calls() {
                    let input = format!("text(await tools.exec_command({{cmd: \"ls {id}\"}}))");
                    let call = json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": input});
                    self.codex("response_item", call);
                }
                for id in calls() {
                    let command = ["sh", "-c", &format!("ls {id}")];
                    let ran =
                        json!({"type": "CommandExecution", "id": "e", "command": command, "aggregated_output": "ok"});
                    self.codex_event(item(ran), None);
                    self.codex(
                        "response_item",
                        json!({"type": "custom_tool_call_output", "call_id": id, "output": "ok"}),
                    );
                }
            }
            Act::Compact => {
                self.codex("response_item", message("assistant", &format!("Summary {name}")));
                self.codex("compacted", json!({"message": format!("Here it is:\nSummary {name}")}));
            }
            Act::Interrupt => self.codex("event_msg", json!({"type": "turn_aborted"})),
            Act::Rewind => self.codex("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})),
        }
    }

    fn commit(&mut self, kind: &str, payload: Value) {
        if matches!(self.format, ReasonixV3 | ReasonixFrames) {
            let events = [json!({"kind": kind, "payload": payload})];
            self.records.push(json!({"firstSeq": self.seq, "createdAt": time(self.seq), "events": events}));
            self.seq += 1;
        }
    }

    fn reasonix(&mut self, mut message: Value) {
        let (id, at) = (self.id(), time(self.count));
        if self.format != ReasonixPlain {
            message["id"] = id.clone().into();
        }
        match self.format {
            ReasonixPlain => self.records.push(message.clone()),
            ReasonixList => self.records.push(json!({
                "schema_version": 1, "type": "append", "message_index": self.history.len(), "messages": [message],
            })),
            ReasonixGraph => self.records.push(json!({
                "schema_version": 2, "type": "message", "id": id, "parent": self.leaf(), "at": at, "msgs": [message],
            })),
            _ => self.commit("message/complete", json!({"message": message})),
        }
        self.history.push((id, message["role"] == "user" && message["origin"] != "host", message));
    }

    fn reasonix_act(&mut self, act: &Act) {
        match act {
            Act::Prompt(text) => {
                self.commit("turn/start", json!({}));
                self.reasonix(json!({"role": "user", "content": text}));
            }
            Act::Reply(text) => {
                self.reasonix(json!({"role": "assistant", "content": text}));
                self.commit("turn/end", json!({"status": "completed"}));
            }
            Act::Tools(count) => {
                let calls: Vec<_> = (0..*count).map(|n| json!({"id": format!("c{n}"), "name": "ls"})).collect();
                self.reasonix(json!({"role": "assistant", "tool_calls": calls}));
                calls
                    .iter()
                    .for_each(|it| self.reasonix(json!({"role": "tool", "tool_call_id": it["id"], "content": "ok"})));
            }
            Act::Compact => {
                self.reasonix(json!({"role": "user", "origin": "host", "content": "<compaction-summary>So far"}));
            }
            Act::Interrupt => {
                self.reasonix(json!({"role": "tool", "name": "__reasonix_local_only__", "content": "Half"}));
                self.commit("message/upsert", json!({"message": self.history.last().unwrap().2}));
                self.commit("turn/end", json!({"status": "interrupted"}));
            }
            Act::Rewind => {
                let ids = self.take_back();
                let kept: Vec<_> = self.history.iter().map(|(.., message)| message).collect();
                match self.format {
                    ReasonixList => {
                        self.records.push(json!({"schema_version": 1, "type": "replace", "messages": kept}))
                    }
                    ReasonixGraph => {
                        self.records.push(json!({"schema_version": 2, "type": "rewind", "to": self.leaf()}))
                    }
                    _ => self.commit("message/retract", json!({"messageIds": ids})),
                }
            }
        }
    }
}
