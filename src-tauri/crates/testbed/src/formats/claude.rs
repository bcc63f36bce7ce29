//! Claude Code's records.

use serde_json::{Value, json};

use super::{Act, Writer, time};

impl Writer {
    fn claude(&mut self, kind: &str, parent: Option<String>, message: Value) -> String {
        let (id, timestamp) = (self.id(), time(self.count));
        self.history.push((id.clone(), message["content"].is_string(), Value::Null));
        self.records.push(json!({
            "parentUuid": parent, "type": kind, "message": message, "uuid": id, "timestamp": timestamp, "cwd": "/app",
        }));
        id
    }

    pub fn claude_act(&mut self, act: &Act) {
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
}
