use serde_json::{Value, json};
use threadkeep_model::{MessageKind, Part};

use super::{project_place, title_record};
use crate::claude_code::{ClaudeCode, user_text};
use crate::handback::continuation::{Draft, Step, Turn, Writer, json_lines};
use crate::handback::{Result, files};
use crate::{Environment, Scope};

impl Writer for ClaudeCode {
    fn mistakes_prompt(&self, text: &str) -> bool {
        let pieces = user_text::split(vec![Part::text(text)], MessageKind::Prompt, true);
        pieces.iter().any(|(kind, _)| *kind != MessageKind::Prompt)
    }

    fn mistakes_output(&self, text: &str) -> bool {
        text.starts_with("<persisted-output>")
    }

    fn write(&self, scope: &Scope, draft: &Draft, _: &Environment) -> Result<()> {
        let mut chain = Chain { draft, records: Vec::new() };
        for turn in &draft.turns {
            chain.push("user", prompt(turn))["origin"] = json!({ "kind": "human" });
            turn.steps.iter().for_each(|step| chain.step(step));
        }
        // The picker looks for a title only near the ends of a file.
        chain.records.push(title_record(&draft.id, &draft.title));
        let path = project_place(scope, draft.folder).join(format!("{}.jsonl", draft.id));
        files::create(scope, &path, &mut json_lines(&chain.records)).map(drop)
    }
}

/// Records that each name the one before; resuming sends only what that chain reaches.
struct Chain<'a> {
    draft: &'a Draft<'a>,
    records: Vec<Value>,
}

impl Chain<'_> {
    fn push(&mut self, role: &str, content: Value) -> &mut Value {
        let (draft, at) = (self.draft, self.records.len());
        self.records.push(json!({
            "parentUuid": self.records.last().map(|parent| &parent["uuid"]),
            "isSidechain": false,
            "type": role,
            "message": { "role": role, "content": content },
            "uuid": draft.ids.uuid(&format!("record {at}")),
            "timestamp": draft.tick_text(),
            "cwd": draft.folder,
            "sessionId": draft.id,
        }));
        &mut self.records[at]
    }

    fn step(&mut self, step: &Step) {
        let calls = step.calls.iter();
        let uses =
            calls.map(|call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.input }));
        let id = format!("msg_{}", self.draft.ids.hex(&format!("response {}", self.records.len())));
        let message = &mut self.push("assistant", text_block(&step.text).into_iter().chain(uses).collect())["message"];
        message["id"] = id.into();
        message["stop_reason"] = if step.calls.is_empty() { "end_turn" } else { "tool_use" }.into();
        if !step.calls.is_empty() {
            let results = step.calls.iter().map(|call| {
                // The API refuses an error that says nothing.
                let is_error = call.is_error && !call.output.is_empty();
                json!({ "type": "tool_result", "tool_use_id": call.id, "content": call.output, "is_error": is_error })
            });
            self.push("user", results.collect());
        }
    }
}

fn prompt(turn: &Turn) -> Value {
    if turn.images.is_empty() {
        return turn.prompt.as_str().into();
    }
    let images = turn.images.iter().map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64 } })
    });
    text_block(&turn.prompt).into_iter().chain(images).collect()
}

fn text_block(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| json!({ "type": "text", "text": text }))
}
