//! Encoding the commits of `events.frames`.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::reasonix::canonical::frames::MAGIC;

pub const CODEC: &str = "reasonix.session.linear/v4";
const MAX_INLINE_BYTES: usize = 64 << 10;
const BLOCK_BYTES: usize = 1 << 20;

/// An event's kind and payload.
pub type Event = (&'static str, Value);

/// Commits that follow one another.
#[derive(Default)]
pub struct Commits<'a> {
    pub session_id: &'a str,
    pub generation: u64,
    /// Of the event before the first, and then of the last.
    pub seq: u64,
    pub frames: Vec<u8>,
    /// Must exist before the frames that refer to them.
    pub blobs: Vec<Blob>,
}

pub struct Blob {
    pub digest: String,
    pub content: String,
    pub index: String,
}

impl Commits<'_> {
    /// `turn_id` is empty outside a turn.
    pub fn push(&mut self, operation: &str, turn_id: &str, events: &[Event], at: Timestamp) -> io::Result<()> {
        let listed: Value = events.iter().map(|(kind, payload)| json!({ "kind": kind, "payload": payload })).collect();
        let request = go_json(&json!({ "sessionId": self.session_id, "turnId": turn_id, "events": listed }));
        let mut end = json!({ "commitId": random_id(), "firstSeq": self.seq + 1, "eventCount": events.len() });
        let mut begin = end.clone();
        begin["operationId"] = format!("{operation}:{}", random_id()).into();
        begin["operationHash"] = sha256(request.as_bytes()).into();
        begin["writerGeneration"] = self.generation.into();
        begin["createdAt"] = at.to_string().into();
        if !turn_id.is_empty() {
            begin["turnId"] = turn_id.into();
        }
        let mut covered = self.frame("batch/begin", begin)? + "\0";
        for (kind, payload) in events {
            let event = self.event(kind, go_json(payload));
            covered += &(self.frame("batch/event", json!({ "event": event }))? + "\0");
        }
        end["sha256"] = sha256(covered.as_bytes()).into();
        self.frame("batch/end", end).map(drop)
    }

    fn event(&mut self, kind: &str, payload: String) -> Value {
        self.seq += 1;
        let mut event = json!({ "id": random_id(), "seq": self.seq, "kind": kind });
        if payload.len() <= MAX_INLINE_BYTES {
            event["payload"] = BASE64_STANDARD.encode(payload).into();
            return event;
        }
        let (digest, bytes) = (sha256(payload.as_bytes()), payload.len());
        let blocks: Vec<String> = payload.as_bytes().chunks(BLOCK_BYTES).map(sha256).collect();
        let index =
            json!({ "version": 1, "object": digest, "bytes": bytes, "blockBytes": BLOCK_BYTES, "blocks": blocks });
        let index = index.to_string();
        event["payloadRef"] = json!({
            "digest": digest,
            "bytes": bytes,
            "mediaType": "application/json",
            "indexDigest": sha256(index.as_bytes()),
            "integrityBlockBytes": BLOCK_BYTES,
        });
        self.blobs.push(Blob { digest, content: payload, index });
        event
    }

    /// Returns the record's text.
    fn frame(&mut self, record_type: &str, mut record: Value) -> io::Result<String> {
        record["schemaVersion"] = 4.into();
        record["codec"] = CODEC.into();
        record["recordType"] = record_type.into();
        let text = record.to_string();
        let packed = zstd::bulk::compress(text.as_bytes(), 0)?;
        self.frames.extend(MAGIC);
        self.frames.extend([packed.len(), text.len()].iter().flat_map(|&length| (length as u32).to_be_bytes()));
        self.frames.extend(packed);
        Ok(text)
    }
}

/// As Go writes it, since Reasonix hashes its own spelling.
fn go_json(value: &Value) -> String {
    let escape = |text: String, character| text.replace(character, &format!("\\u{:04x}", u32::from(character)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(value.to_string(), escape)
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn random_id() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
