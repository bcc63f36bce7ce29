use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CHATS, project};
use crate::gemini_cli::GeminiCli;
use crate::gemini_cli::pieces::INJECTED;
use crate::handback::continuation::{Call, Draft, Step, Turn, Writer, json_lines};
use crate::handback::{Result, files};
use crate::reading::tags::starts_with_any;
use crate::{Environment, Scope};

impl Writer for GeminiCli {
    /// Gemini CLI does not send these to its model.
    fn mistakes_prompt(&self, text: &str) -> bool {
        starts_with_any(text, &["/", "?", "<state_snapshot>"]) || starts_with_any(text, INJECTED)
    }

    fn mistakes_output(&self, text: &str) -> bool {
        text.starts_with("Output too large.")
    }

    fn write(&self, scope: &Scope, draft: &Draft, _: &Environment) -> Result<()> {
        let started = draft.tick_text();
        let mut records = vec![json!({
            "sessionId": draft.id,
            "projectHash": hex::encode(Sha256::digest(draft.folder)),
            "startTime": started,
            "lastUpdated": started,
            "kind": "main",
        })];
        for mut message in
            draft.turns.iter().flat_map(|turn| [prompt(turn)].into_iter().chain(turn.steps.iter().map(reply)))
        {
            message["id"] = draft.ids.uuid(&format!("message {}", records.len())).into();
            message["timestamp"] = draft.tick_text().into();
            records.push(message);
        }
        records.push(json!({ "$set": { "summary": draft.title, "lastUpdated": draft.tick_text() } }));
        let name = format!("session-{}-{}.jsonl", draft.filed_at.strftime("%Y-%m-%dT%H-%M"), &draft.id[..8]);
        let path = project::claim(scope, draft.folder)?.join(CHATS).join(name);
        files::create(scope, &path, &mut json_lines(&records)).map(drop)
    }
}

fn prompt(turn: &Turn) -> Value {
    let text = (!turn.prompt.is_empty()).then(|| json!({ "text": turn.prompt }));
    let images = turn.images.iter().map(|it| json!({ "inlineData": { "mimeType": it.media_type, "data": it.base64 } }));
    json!({ "type": "user", "content": text.into_iter().chain(images).collect::<Value>() })
}

fn reply(step: &Step) -> Value {
    let mut message = json!({ "type": "gemini", "content": step.text });
    if !step.calls.is_empty() {
        message["toolCalls"] = step.calls.iter().map(call).collect();
    }
    message
}

fn call(call: &Call) -> Value {
    let (status, field) = if call.is_error { ("error", "error") } else { ("success", "output") };
    let response = json!({ "id": call.id, "name": call.name, "response": { field: call.output } });
    json!({
        "id": call.id,
        "name": call.name,
        "args": call.input,
        "status": status,
        "result": [{ "functionResponse": response }],
        "resultDisplay": call.output,
    })
}
