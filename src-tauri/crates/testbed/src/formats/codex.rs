//! Codex's records, in its three generations.

use serde_json::{Value, json};

use super::Format::{CodexBare, CodexPaginated};
use super::{Act, Writer, time};

impl Writer {
    pub fn codex(&mut self, kind: &str, mut payload: Value) {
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

    pub fn codex_act(&mut self, act: &Act) {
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
}
