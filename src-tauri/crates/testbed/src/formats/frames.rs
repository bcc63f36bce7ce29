//! Reasonix's framed commits.

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::time;

pub const CODEC: &str = "reasonix.session.linear/v4";

pub fn manifest() -> Value {
    json!({"schemaVersion": 4, "codec": CODEC, "storageRevision": 3, "createdAt": time(0)})
}

/// A commit of the line-based store, as frames.
pub fn frames(commit: &Value) -> Vec<u8> {
    let mut events = commit["events"].as_array().unwrap().clone();
    for payload in events.iter_mut().filter_map(|event| event.get_mut("payload")) {
        *payload = BASE64_STANDARD.encode(payload.to_string()).into();
    }
    framed(&commit["firstSeq"], &commit["createdAt"], &events)
}

pub fn framed(first_seq: &Value, created_at: &Value, events: &[Value]) -> Vec<u8> {
    let begin = json!({"recordType": "batch/begin", "firstSeq": first_seq, "eventCount": events.len(), "createdAt": created_at});
    let mut records = vec![begin];
    records.extend(events.iter().map(|event| json!({"recordType": "batch/event", "event": event})));
    let covered: String = records.iter().map(|record| format!("{record}\0")).collect();
    records.push(json!({"recordType": "batch/end", "sha256": hex::encode(Sha256::digest(covered))}));
    let frame = |record: &Value| {
        let json = record.to_string();
        let packed = zstd::bulk::compress(json.as_bytes(), 1).unwrap();
        [&b"RX4F"[..], &(packed.len() as u32).to_be_bytes(), &(json.len() as u32).to_be_bytes(), &packed].concat()
    };
    records.iter().flat_map(frame).collect()
}
