//! What each event of a canonical log does to the conversation.

use std::path::PathBuf;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::PAD;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use threadkeep_model::{Cause, Problem, TurnStatus};

use crate::reading::bulk;
use crate::reading::json::Text;
use crate::reading::lines::Fault;
use crate::reading::time::Time;
use crate::reasonix::history::History;
use crate::reasonix::message::BULK;
use crate::{ReadError, Scope};

cfg_select! {
    any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")) => {
        static BASE64: LazyLock<base64::engine::Simd> = LazyLock::new(|| base64::engine::Simd::standard(PAD));
    }
    _ => {
        static BASE64: LazyLock<base64::engine::GeneralPurpose> =
            LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD));
    }
}

/// These repeat what messages hold, or describe the model's view or the runtime rather than the conversation.
const IGNORED: &[&str] = &[
    "assistant/attempt",
    "compaction",
    "diagnostic",
    "goal/state",
    "model/context-replace",
    "model/image-isolation",
    "plan/state",
    "runtime/recovery",
    "step/end",
    "step/start",
    "submission/accepted",
    "todo/write",
    "tool/call",
    "tool/result",
    "tool/start",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Commit {
    pub first_seq: u64,
    pub created_at: Time,
    pub events: Vec<Event>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    pub kind: String,
    optional: bool,
    /// JSON, which a frame holds as a base64 string.
    payload: Option<Box<RawValue>>,
    pub payload_ref: Option<Blob>,
}

#[derive(Deserialize)]
pub struct Blob {
    pub digest: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub message: Option<&'a RawValue>,
    messages: Option<Vec<&'a RawValue>>,
    message_ids: Option<Vec<String>>,
    title: Text<'a>,
    model_ref: Text<'a>,
    status: Text<'a>,
    id: Text<'a>,
}

impl Event {
    /// `None` when there is none, or it is in a blob.
    pub fn inline_payload(&self) -> Option<Vec<u8>> {
        let json = self.payload.as_ref()?.get();
        let Some(quoted) = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
            return Some(json.into());
        };
        // Base64 needs no escapes, so the string rarely has to be parsed.
        let unescaped = || BASE64.decode(&*serde_json::from_str::<Text>(json).ok()?).ok();
        Some(BASE64.decode(quoted).ok().or_else(unescaped).unwrap_or_else(|| json.into()))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    pub title: Option<String>,
    pub model: Option<String>,
}

pub struct Session<'a> {
    pub scope: &'a Scope,
    pub content_root: PathBuf,
    pub history: History<'a>,
    pub settings: Settings,
}

impl Session<'_> {
    /// Applies every event that it can, and returns why one could not be.
    pub fn apply(&mut self, commit: &Commit) -> Result<Option<Cause>, ReadError> {
        let mut skipped = None;
        for event in commit.events.iter().filter(|event| !IGNORED.contains(&&*event.kind)) {
            match self.apply_event(event, commit.created_at.0) {
                Ok(()) | Err(Fault::Enough) => {}
                Err(Fault::Unparsed) => skipped = Some(Cause::BrokenRecord),
                Err(Fault::Problem(cause)) => skipped = Some(cause),
                Err(Fault::Abort(error)) => return Err(error),
            }
        }
        Ok(skipped)
    }

    fn apply_event(&mut self, event: &Event, at: Option<i64>) -> Result<(), Fault> {
        let bytes = match &event.payload_ref {
            Some(blob) => self.history.transcript.note(self.read_blob(&blob.digest).map(Some)),
            None => event.inline_payload().or_else(|| Some(b"{}".into())),
        };
        let Some(bytes) = bytes else { return Ok(()) };
        bulk::with_text(bytes, BULK, |text| self.apply_payload(event, text, at))
    }

    fn apply_payload(&mut self, event: &Event, text: &str, at: Option<i64>) -> Result<(), Fault> {
        let payload = || serde_json::from_str::<Payload>(text);
        let message = || Ok::<_, Fault>(payload()?.message.ok_or(Fault::Unparsed)?.get());
        let history = &mut self.history;
        match &*event.kind {
            "message/complete" => history.append(message()?, None, at)?,
            "message/upsert" => history.upsert(message()?, at)?,
            "message/retract" => {
                history.transcript.require_all()?;
                payload()?.message_ids.iter().flatten().for_each(|id| history.retract(id));
            }
            "history/replace" | "legacy/import" => history.replace(&payload()?.messages.unwrap_or_default(), at)?,
            "session/title" => self.settings.title = Some(payload()?.title.into()),
            "session/config" => self.settings.model = payload()?.model_ref.non_empty(),
            "turn/start" => history.transcript.begin_turn(),
            "turn/end" => history.transcript.end_turn(match &*payload()?.status {
                "completed" => TurnStatus::Completed,
                "failed" | "protocol_failed" => TurnStatus::Failed,
                _ => TurnStatus::Interrupted,
            }),
            "interaction/created" => history.transcript.question(&payload()?.id, false),
            "interaction/resolved" => history.transcript.question(&payload()?.id, true),
            _ if event.optional => {}
            _ => return Err(Fault::Problem(Cause::UnsupportedVersion)),
        }
        Ok(())
    }

    fn read_blob(&self, digest: &str) -> Result<Vec<u8>, Problem> {
        if digest.len() != 64 || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Problem::new(&self.content_root, Cause::BrokenRecord));
        }
        let path = self.content_root.join("objects").join(&digest[..2]).join(&digest[2..4]).join(digest);
        let bytes = self.scope.read_whole(&path)?;
        if hex::encode(Sha256::digest(&bytes)) == digest { Ok(bytes) } else { Err(Problem::new(path, Cause::Damaged)) }
    }
}
