//! A rollout in the legacy form: each thing said once as an item for the model, and once as an event for the screen.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::codex::{Codex, output, speech};
use crate::handback::continuation::{Draft, Step, Turn, Writer, json_lines};
use crate::handback::{Error, Result, files};
use crate::reading::files::optional;
use crate::{Environment, Scope};

const ITEM: &str = "response_item";
const EVENT: &str = "event_msg";

impl Writer for Codex {
    fn mistakes_prompt(&self, text: &str) -> bool {
        speech::is_injected(text) || speech::is_image_wrapper(text)
    }

    fn mistakes_output(&self, text: &str) -> bool {
        let mut unwrapped = text.to_owned();
        output::unwrap(&mut unwrapped);
        unwrapped != text
    }

    fn titles_apart(&self) -> bool {
        true
    }

    fn write(&self, scope: &Scope, draft: &Draft, _: &Environment) -> Result<()> {
        let meta = json!({
            "id": draft.id,
            "timestamp": draft.tick_text(),
            "cwd": draft.folder,
            "originator": "threadkeep",
            "cli_version": "0.0.0",
            "source": "cli",
            "model_provider": provider(scope)?,
        });
        let mut payloads = vec![("session_meta", meta)];
        for turn in &draft.turns {
            payloads.extend(prompt(turn));
            payloads.extend(turn.steps.iter().flat_map(response));
        }
        let record = |(kind, payload)| json!({ "timestamp": draft.tick_text(), "type": kind, "payload": payload });
        let records: Vec<Value> = payloads.into_iter().map(record).collect();
        let mut path = scope.root.join("sessions");
        path.extend(["%Y", "%m", "%d"].map(|field| draft.filed_at.strftime(field).to_string()));
        path.push(format!("rollout-{}-{}.jsonl", draft.filed_at.strftime("%Y-%m-%dT%H-%M-%S"), draft.id));
        files::create(scope, &path, &mut json_lines(&records)).map(drop)
    }
}

fn prompt(turn: &Turn) -> [(&'static str, Value); 2] {
    let text = (!turn.prompt.is_empty()).then(|| json!({ "type": "input_text", "text": turn.prompt }));
    let images = turn.images.iter().map(|image| json!({ "type": "input_image", "image_url": image.url() }));
    let content: Value = text.into_iter().chain(images).collect();
    [
        (ITEM, json!({ "type": "message", "role": "user", "content": content })),
        (EVENT, json!({ "type": "user_message", "message": turn.prompt })),
    ]
}

fn response(step: &Step) -> Vec<(&'static str, Value)> {
    let mut payloads = Vec::new();
    if !step.text.is_empty() {
        let content = json!([{ "type": "output_text", "text": step.text }]);
        payloads.push((ITEM, json!({ "type": "message", "role": "assistant", "content": content })));
        payloads.push((EVENT, json!({ "type": "agent_message", "message": step.text })));
    }
    payloads.extend(step.calls.iter().map(|call| {
        let arguments = call.input.to_string();
        (ITEM, json!({ "type": "function_call", "name": call.name, "arguments": arguments, "call_id": call.id }))
    }));
    let outputs = step.calls.iter();
    payloads.extend(
        outputs.map(|it| (ITEM, json!({ "type": "function_call_output", "call_id": it.id, "output": it.output }))),
    );
    payloads
}

/// Codex resumes only threads of the provider that it is set to use.
fn provider(scope: &Scope) -> Result<String> {
    #[derive(Deserialize)]
    struct Config {
        model_provider: Option<String>,
    }
    let path = scope.root.join("config.toml");
    // The settings may be a link that leads elsewhere.
    let bytes = optional(Scope::new(&path, []).read_whole(&path))?.unwrap_or_default();
    let config: Config = toml::from_slice(&bytes).map_err(|_| Error::Refused("Codex's config.toml is not valid."))?;
    Ok(config.model_provider.unwrap_or_else(|| "openai".to_owned()))
}
