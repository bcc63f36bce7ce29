//! Gemini CLI's records.

use serde_json::{Value, json};

use super::Format::GeminiLog;
use super::{Act, Writer, time};

impl Writer {
    fn gemini(&mut self, kind: &str, mut record: Value) {
        let id = self.id();
        (record["id"], record["type"], record["timestamp"]) = (id.clone().into(), kind.into(), time(self.count).into());
        self.history.push((id, kind == "user", Value::Null));
        self.records.push(record);
    }

    pub fn gemini_act(&mut self, act: &Act) {
        match act {
            Act::Prompt(text) => self.gemini("user", json!({"content": [{"text": text}]})),
            Act::Reply(text) => self.gemini("gemini", json!({"content": text, "model": "m", "tokens": {"output": 2}})),
            Act::Tools(count) => {
                let call = |n| {
                    let id = format!("c{}-{n}", self.count);
                    let result = json!([{"functionResponse": {"id": id, "response": {"output": "ok"}}}]);
                    json!({"id": id, "name": "ls", "args": {}, "status": "success", "result": result})
                };
                self.gemini("gemini", json!({"model": "m", "toolCalls": (0..*count).map(call).collect::<Value>()}));
            }
            Act::Compact => self.gemini("info", json!({"content": "The history was compressed."})),
            Act::Interrupt => self.gemini("info", json!({"content": "Request cancelled."})),
            Act::Rewind => {
                let first = self.take_back().into_iter().next().filter(|_| self.format == GeminiLog);
                self.records.extend(first.map(|id| json!({"$rewindTo": id})));
            }
        }
    }
}
