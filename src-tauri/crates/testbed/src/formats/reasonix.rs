//! Reasonix's records, in its five formats.

use serde_json::{Value, json};

use super::Format::*;
use super::{Act, Writer, time};

impl Writer {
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

    pub fn reasonix_act(&mut self, act: &Act) {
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
