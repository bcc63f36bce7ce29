use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use threadkeep_model::Target;

const CODEC: &str = "reasonix.session.linear/v4";

/// A Reasonix legacy session: a plain transcript and its BranchMeta sidecar.
pub struct Legacy {
    pub path: PathBuf,
}

impl Legacy {
    pub(crate) fn new(home: &Path, name: &str, prompt: &str, mut meta: Value) -> Self {
        let session = Self { path: home.join(format!(".reasonix/projects/-work-api/sessions/{name}.jsonl")) };
        session.turn(prompt);
        (meta["id"], meta["workspace_root"]) = (name.into(), "/work/api".into());
        meta["updated_at"] = "2024-05-01T10:00:00Z".into();
        std::fs::write(session.meta_path(), meta.to_string()).unwrap();
        session
    }

    pub fn target(&self) -> Target {
        Target::by_path(self.path.to_str().unwrap())
    }

    pub fn turn(&self, prompt: &str) {
        let reply = json!({ "role": "assistant", "content": format!("About {prompt}") });
        crate::append(&self.path, &format!("{}\n{reply}\n", json!({ "role": "user", "content": prompt })));
    }

    pub fn meta_path(&self) -> PathBuf {
        self.path.with_extension("jsonl.meta")
    }

    pub fn meta(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.meta_path()).unwrap()).unwrap()
    }

    /// Rewrites the sidecar, as Reasonix itself would.
    pub fn edit_meta(&self, edit: impl FnOnce(&mut serde_json::Map<String, Value>)) {
        let mut meta = self.meta();
        edit(meta.as_object_mut().unwrap());
        crate::replace(&self.meta_path(), &meta.to_string());
    }

    pub fn rename_in_agent(&self, title: &str, token: &str) {
        self.edit_meta(|meta| {
            meta.extend([("custom_title".into(), title.into()), ("title_revision".into(), token.into())])
        });
    }

    /// Resumes the session as newer Reasonix does: into a canonical one, which then gets `prompt`.
    pub fn import(&self, id: &str, prompt: &str) -> Target {
        let store = self.path.parent().unwrap().with_file_name("sessions-v4");
        let manifest = json!({
            "schemaVersion": 4, "codec": CODEC, "storageRevision": 3, "sessionId": id, "writerGeneration": 1,
            "createdAt": "2024-06-01T10:00:00Z", "source": { "path": self.path, "version": "legacy" },
        });
        crate::append(&store.join(id).join("manifest.json"), &manifest.to_string());
        let entry = json!({ "sourcePath": self.path, "targetId": id });
        crate::append(
            &store.join("migration-map.json"),
            &json!({ "schemaVersion": 4, "entries": [entry] }).to_string(),
        );

        let transcript = std::fs::read_to_string(&self.path).unwrap();
        let messages = transcript.lines().map(|line| serde_json::from_str(line).unwrap());
        let messages = messages.chain([json!({ "role": "user", "origin": "user", "content": prompt })]);
        let frames: Vec<u8> = (1..).zip(messages).flat_map(|(sequence, message)| commit(sequence, message)).collect();
        std::fs::write(store.join(id).join("events.frames"), frames).unwrap();
        Target::by_path(store.join(id).to_str().unwrap())
    }

    /// The file that Reasonix locks while it changes the sidecar.
    pub fn lock_path(&self) -> PathBuf {
        let digest = hex::encode(Sha256::digest(self.path.to_str().unwrap()));
        self.path.with_file_name(format!(".{}.meta.lock", &digest[..16]))
    }
}

/// The three frames of a commit that holds one message.
fn commit(sequence: u32, mut message: Value) -> Vec<u8> {
    message["id"] = format!("imported{sequence}").into();
    let record = |kind: &str, mut fields: Value| {
        (fields["recordType"], fields["schemaVersion"], fields["codec"]) = (kind.into(), 4.into(), CODEC.into());
        fields.to_string()
    };
    let mut batch = json!({ "commitId": format!("c{sequence}"), "firstSeq": sequence, "eventCount": 1 });
    batch["createdAt"] = "2024-06-01T10:00:00Z".into();
    let begin = record("batch/begin", batch.clone());
    let payload = BASE64_STANDARD.encode(json!({ "message": message }).to_string());
    let event =
        json!({ "id": format!("e{sequence}"), "seq": sequence, "kind": "message/complete", "payload": payload });
    let event = record("batch/event", json!({ "event": event }));
    batch["sha256"] = hex::encode(Sha256::digest(format!("{begin}\0{event}\0"))).into();
    let frame = |record: String| {
        let packed = zstd::encode_all(record.as_bytes(), 1).unwrap();
        [&b"RX4F"[..], &(packed.len() as u32).to_be_bytes(), &(record.len() as u32).to_be_bytes(), &packed].concat()
    };
    [begin, event, record("batch/end", batch)].into_iter().flat_map(frame).collect()
}
