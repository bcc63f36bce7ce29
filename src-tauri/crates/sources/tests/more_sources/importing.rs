//! Runs an import, and keeps what it delivers.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::{Value, json};
use threadkeep_model::Problem;
use threadkeep_sources::Sink;
use threadkeep_sources::imports::{self, ImportError, ImportSink, Imported};

use crate::support::Stored;

#[derive(Debug, Default)]
pub struct Outcome {
    pub conversations: Vec<Imported>,
    pub problems: Vec<Problem>,
    pub progress: Vec<(u64, u64)>,
    pub error: Option<ImportError>,
    pub stop_after: Option<usize>,
}

impl Outcome {
    pub fn of(path: &Path) -> Self {
        Self::default().run(path)
    }

    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("picked"), bytes).unwrap();
        Self::of(&folder.path().join("picked"))
    }

    pub fn run(mut self, path: &Path) -> Self {
        self.error = imports::read(path, &mut self).err();
        self
    }

    pub fn keys(&self) -> Vec<&str> {
        self.conversations.iter().map(|conversation| &*conversation.key).collect()
    }

    pub fn only(&self) -> Stored {
        assert_eq!((self.conversations.len(), self.error), (1, None));
        Stored { problems: self.problems.clone(), ..stored(&self.conversations[0]) }
    }
}

pub fn stored(conversation: &Imported) -> Stored {
    let Imported { facts, messages, retracted, partial, turn_ends, .. } = conversation.clone();
    let messages = messages.into_iter().map(|message| (message, true)).collect();
    let mut stored = Stored { facts, partial, messages, ..Stored::default() };
    retracted.iter().for_each(|id| stored.retract(id));
    turn_ends.into_iter().for_each(|end| stored.turn_end(end));
    stored
}

/// A ChatGPT conversation from `(id, parent, message)`, each a second after the one before.
pub fn chatgpt(key: &str, current: &str, nodes: &[(&str, &str, Value)]) -> Value {
    let mut mapping = json!({"root": {"message": null, "parent": null}});
    for (second, (id, parent, message)) in nodes.iter().enumerate() {
        mapping[id] = json!({"id": id, "parent": parent, "message": message});
        mapping[id]["message"]["create_time"] = json!(1_780_000_000.5 + second as f64);
    }
    json!({"title": "Tides", "conversation_id": key, "mapping": mapping, "current_node": current})
}

pub fn said(role: &str, text: &str) -> Value {
    json!({"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}})
}

pub fn exchange(key: &str) -> Value {
    chatgpt(key, "a", &[("q", "root", said("user", "High tide?")), ("a", "q", said("assistant", "At noon."))])
}

impl ImportSink for Outcome {
    fn conversation(&mut self, conversation: Imported) -> ControlFlow<()> {
        self.conversations.push(conversation);
        if self.stop_after == Some(self.conversations.len()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn problem(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    fn progress(&mut self, done_bytes: u64, total_bytes: u64) {
        self.progress.push((done_bytes, total_bytes));
    }
}
