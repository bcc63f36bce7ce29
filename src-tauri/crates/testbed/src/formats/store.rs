//! Saves a session in any format from the bytes of its records, which a test may first spoil.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Format::{self, *};
use super::frames::framed;
use super::{Act, THREAD, manifest, opencode, time};

/// Reasonix moves a larger payload to a blob.
const INLINE_BYTES: usize = 64 << 10;

impl Format {
    /// Differs for each format, so that one home can hold them all.
    fn id(self) -> String {
        format!("{:08x}{}", self as u32, &THREAD[8..])
    }

    /// The records as JSON. For a framed commit, its event's kind, a space and its payload.
    pub fn texts(self, acts: &[Act]) -> Vec<Vec<u8>> {
        let text = |record: &Value| match &record["events"][0] {
            event if self == ReasonixFrames => format!("{} {}", event["kind"].as_str().unwrap(), event["payload"]),
            _ => record.to_string().replacen(THREAD, &self.id(), 1),
        };
        self.records(acts).iter().map(|record| text(record).into()).collect()
    }

    /// The main file of the session that [`Self::save`] writes.
    pub fn file(self, home: &Path) -> PathBuf {
        let id = self.id();
        let path = self.path().replacen(&THREAD[..8], &id[..8], 1);
        home.join(path.replace("/s.", &format!("/{id}.")).replace("/s/", &format!("/{id}/")))
    }

    /// Writes over the session's files in place.
    pub fn save(self, home: &Path, texts: &[Vec<u8>]) {
        let path = &self.file(home);
        self.write_side_files(path);
        match self {
            OpenCodeDatabase => opencode::write_database(path, &self.id(), texts),
            OpenCodeFiles => opencode::write_files(path, &self.id(), texts),
            GeminiDocument => {
                let head = format!(r#"{{"sessionId":"{}","messages":["#, self.id());
                write(path, [head.as_bytes(), &texts.join(&b",\n"[..]), b"]}"].concat());
            }
            ReasonixFrames => write(path, (1..).zip(texts).flat_map(|(n, it)| commit(path, n, it)).collect::<Vec<_>>()),
            _ => write(path, [texts.join(&b'\n'), vec![b'\n']].concat()),
        }
    }

    pub(super) fn write_side_files(self, log: &Path) {
        match self {
            ReasonixList | ReasonixGraph => write(&log.with_extension("").with_extension("jsonl"), ""),
            ReasonixV3 => write(&log.with_file_name("manifest.json"), r#"{"schemaVersion":3}"#),
            ReasonixFrames => write(&log.with_file_name("manifest.json"), manifest().to_string()),
            _ => {}
        }
    }
}

fn commit(log: &Path, sequence: usize, text: &[u8]) -> Vec<u8> {
    let mut halves = text.splitn(2, |&byte| byte == b' ');
    let [kind, payload] = [(); 2].map(|()| halves.next().unwrap_or_default());
    let mut event = json!({"kind": String::from_utf8_lossy(kind)});
    if payload.len() > INLINE_BYTES {
        let digest = hex::encode(Sha256::digest(payload));
        let objects = log.parent().unwrap().with_file_name(".content-v1/objects");
        write(&objects.join(&digest[..2]).join(&digest[2..4]).join(&digest), payload);
        event["payloadRef"] = json!({"digest": digest});
    } else {
        event["payload"] = BASE64_STANDARD.encode(payload).into();
    }
    framed(&sequence.into(), &time(sequence).into(), &[event])
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
