//! What a plugin's process prints in answer to a request.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use threadkeep_providers::replay_sidecar;
use threadkeep_testbed::reader::lines;

use crate::Target;

const CHUNK: &str = "extension/provider/stream/chunk";

/// The outcome does not depend on how the pipe cuts the bytes, and a reply is its chunks in order, each once.
pub fn target() -> Target {
    let chunk = |seq: u64, chunk| json!({"method": CHUNK, "params": {"streamId": "es_1", "seq": seq, "chunk": chunk}});
    let seed = lines(&[
        json!({"id": 1, "result": {"accepted": true}}),
        chunk(2, json!({"type": "text", "text": "é😀"})),
        chunk(1, json!({"type": "reasoning", "text": "hm"})),
        json!({"id": 7, "method": "host/ui/publish", "params": {}}),
        chunk(2, json!({"type": "text", "text": "again"})),
        chunk(4, json!({"type": "usage", "usage": {"promptTokens": 3, "cacheHitTokens": 1, "finishReason": "length"}})),
        json!({"method": "extension/provider/stream/end", "params": {"streamId": "es_1", "lastSeq": 4}}),
        chunk(3, json!({"type": "text", "text": "!"})),
    ]);
    assert_eq!(replay_sidecar(seed.as_bytes(), 1).unwrap().text, "é😀!");
    let check = |output: &[u8]| {
        let outcome = replay_sidecar(output, 1 << 16);
        assert_eq!(outcome, replay_sidecar(output, 61));
        if let Ok(reply) = outcome {
            assert!(text_in(output).starts_with(&reply.text));
        }
    };
    Target { seeds: vec![seed.into()], check: Box::new(check) }
}

fn text_in(output: &[u8]) -> String {
    let mut chunks = BTreeMap::new();
    for frame in output.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Value>) {
        if frame["method"] == CHUNK && frame["params"]["streamId"] == "es_1" && frame["id"].is_null() {
            chunks.entry(frame["params"]["seq"].as_u64()).or_insert(frame["params"]["chunk"].clone());
        }
    }
    let texts = chunks.range(Some(1)..).filter(|(_, chunk)| chunk["type"] == "text");
    texts.filter_map(|(_, chunk)| chunk["text"].as_str()).collect()
}
