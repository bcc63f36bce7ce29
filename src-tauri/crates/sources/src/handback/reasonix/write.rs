//! A new canonical session, with a commit for each turn.

use std::path::Path;

use serde_json::{Value, json};
use threadkeep_model::MessageKind;

use super::commit::{CODEC, Commits, Event};
use super::{BLOBS, blob_paths, store, system_prompt, title};
use crate::handback::continuation::{Call, Draft, Ids, Step, Turn, Writer};
use crate::handback::{Result, files};
use crate::reasonix::canonical::folder::{FRAMES, HEADER, MANIFEST};
use crate::reasonix::{Reasonix, user_text};
use crate::{Environment, Scope};

const MESSAGE_ID_LENGTH: usize = 26;

impl Writer for Reasonix {
    fn session_id(&self, ids: Ids) -> String {
        ids.hex("session")
    }

    fn mistakes_prompt(&self, text: &str) -> bool {
        !text.is_empty() && user_text::classify("user", text, Some(text)).0 != MessageKind::Prompt
    }

    fn write(&self, scope: &Scope, draft: &Draft, _: &Environment) -> Result<()> {
        let created_at = draft.tick().to_string();
        let mut commits = Commits { session_id: &draft.id, generation: 1, ..Commits::default() };
        let store = store(scope, draft.folder);
        let instructions = system_prompt::for_store(scope, &store);
        let system = json!({ "role": "system", "id": message_id(draft, "system"), "content": instructions });
        commits.push("import", "", &[("message/complete", json!({ "message": system }))], draft.tick())?;
        for (number, turn) in draft.turns.iter().enumerate() {
            let turn_id = format!("turn_{}", draft.ids.hex(&format!("turn {number}")));
            commits.push("import", &turn_id, &events(draft, &turn_id, turn), draft.tick())?;
        }
        commits.push("session-title", "", &[title::event(&draft.title)], draft.tick())?;
        let header = json!({ "schemaVersion": 1, "sessionId": draft.id, "createdAt": created_at, "cwd": draft.folder, "origin": "new" });
        let manifest = json!({
            "schemaVersion": 4,
            "codec": CODEC,
            "storageRevision": 3,
            "contentRoot": format!("../{BLOBS}"),
            "sessionId": draft.id,
            "createdAt": created_at,
            "writerGeneration": 1,
        });
        create_blobs(scope, &store, &commits)?;
        let create = |name, mut content: &[u8]| files::create(scope, &store.join(&draft.id).join(name), &mut content);
        create(FRAMES, &commits.frames)?;
        create(HEADER, format!("{header:#}\n").as_bytes())?;
        // With this, the folder becomes a session.
        create(MANIFEST, format!("{manifest:#}\n").as_bytes()).map(drop)
    }
}

pub fn create_blobs(scope: &Scope, store: &Path, commits: &Commits) -> Result<()> {
    for blob in &commits.blobs {
        let [object, index] = blob_paths(store, &blob.digest);
        files::create(scope, &object, &mut blob.content.as_bytes())?;
        files::create(scope, &index, &mut blob.index.as_bytes())?;
    }
    Ok(())
}

/// They hold no time, so that a retry makes the same blobs.
fn events(draft: &Draft, turn_id: &str, turn: &Turn) -> Vec<Event> {
    let mut prompt = json!({ "role": "user", "origin": "user", "content": turn.prompt, "raw_content": turn.prompt });
    if !turn.images.is_empty() {
        prompt["images"] = turn.images.iter().map(|image| image.url()).collect();
    }
    let responses = turn.steps.iter().flat_map(|step| [reply(step)].into_iter().chain(step.calls.iter().map(result)));
    let messages = [prompt].into_iter().chain(responses).enumerate().map(|(number, mut message)| {
        message["id"] = message_id(draft, &format!("{turn_id} {number}")).into();
        ("message/complete", json!({ "message": message }))
    });
    let has_answer = turn.steps.last().is_some_and(|step| step.calls.is_empty());
    let end = ("turn/end", json!({ "status": if has_answer { "completed" } else { "interrupted" } }));
    [("turn/start", json!({ "status": "in_progress" }))].into_iter().chain(messages).chain([end]).collect()
}

fn message_id(draft: &Draft, purpose: &str) -> String {
    draft.ids.hex(purpose)[..MESSAGE_ID_LENGTH].to_uppercase()
}

fn reply(step: &Step) -> Value {
    let mut message = json!({ "role": "assistant", "content": step.text });
    if !step.calls.is_empty() {
        let call = |call: &Call| json!({ "id": call.id, "name": call.name, "arguments": call.input.to_string() });
        message["tool_calls"] = step.calls.iter().map(call).collect();
    }
    message
}

fn result(call: &Call) -> Value {
    let state = if call.is_error { "failed" } else { "completed" };
    json!({ "role": "tool", "content": call.output, "tool_call_id": call.id, "name": call.name, "tool_run_state": state })
}
