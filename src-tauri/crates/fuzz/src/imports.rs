//! The file that a user picks to import.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use serde_json::{Value, json};
use threadkeep_model::{Cause, Problem};
use threadkeep_sources::Sink;
use threadkeep_sources::imports::{self, ImportError, ImportSink, Imported};
use threadkeep_testbed::Home;
use threadkeep_testbed::reader::Stored;

use crate::Target;
use crate::readers::assert_consistent;

/// Every conversation is consistent, and a second import finds the same, so that it adds nothing to a library.
pub fn target() -> Target {
    let mut seeds: Vec<Vec<u8>> = exports().iter().map(|export| export.to_string().into()).collect();
    seeds.extend([zipped(&seeds[0]), zipped(&seeds[1]), b"{\"role\":\"user\",\"content\":\"a\"}\n".repeat(3)]);
    let home = Home::default();
    let check = move |input: &[u8]| {
        let path = home.path().join("picked");
        std::fs::write(&path, input).unwrap();
        let [first, second] = [(); 2].map(|()| {
            let mut all = Conversations::default();
            let outcome = imports::read(&path, &mut all);
            // This is what a panic in the reading thread becomes.
            assert_ne!(outcome, Err(ImportError::ReadFailed));
            // A damaged archive may be noticed sooner or later.
            outcome.map(|()| all.0).ok()
        });
        assert_eq!(first, second);
    };
    Target { seeds, check: Box::new(check) }
}

fn exports() -> [Value; 3] {
    let node = |parent: &str, role: &str, content: Value| {
        let message = json!({"author": {"role": role}, "create_time": 1_780_000_000.5, "content": content});
        json!({"parent": parent, "message": message})
    };
    let image = json!({"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_1"});
    let mapping = json!({
        "root": {"message": null, "parent": null},
        "q": node("root", "user", json!({"content_type": "multimodal_text", "parts": ["é😀", image]})),
        "a": node("q", "assistant", json!({"content_type": "code", "text": "1"})),
        "b": node("q", "assistant", json!({"content_type": "text", "parts": ["x\u{E200}cite\u{E202}t\u{E201}"]})),
    });
    let said = |id: &str, parent: &str, sender: &str, content: Value| json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "content": [content], "text": "t"});
    let artifact = |input| json!({"type": "tool_use", "name": "artifacts", "input": input});
    let messages = [
        said("q", "", "human", json!({"type": "text", "text": "é"})),
        said("a", "q", "assistant", artifact(json!({"id": "d", "content": "red fox"}))),
        said("b", "a", "assistant", artifact(json!({"id": "d", "old_str": "red", "new_str": "grey"}))),
        said("c", "b", "assistant", json!({"type": "tool_result", "content": [{"type": "text", "text": "OK"}]})),
    ];
    let call = json!({"id": "c", "function": {"name": "ls", "arguments": "{\"a\":1}"}});
    [
        json!([{"title": "T", "conversation_id": "k", "mapping": mapping, "current_node": "b"}]),
        json!([{"uuid": "k", "name": "T", "chat_messages": messages}]),
        json!({"messages": [
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}]},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "ok"},
        ]}),
    ]
}

fn zipped(conversations: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("conversations.json", conversations), ("file_1.png", b"\x89PNG\r\n\x1A\n")] {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[derive(Default)]
struct Conversations(Vec<Imported>);

impl ImportSink for Conversations {
    fn conversation(&mut self, conversation: Imported) -> ControlFlow<()> {
        let ids: HashSet<_> = conversation.messages.iter().map(|message| &message.id).collect();
        assert!(!ids.is_empty() && ids.len() == conversation.messages.len() && !conversation.key.is_empty());
        assert!(conversation.retracted.iter().chain(&conversation.partial).all(|id| ids.contains(id)));
        let messages = conversation.messages.iter().map(|message| (message.clone(), true)).collect();
        let mut stored = Stored { messages, ..Stored::default() };
        conversation.turn_ends.iter().for_each(|end| stored.turn_end(end.clone()));
        assert_consistent(&stored);
        self.0.push(conversation);
        ControlFlow::Continue(())
    }

    fn problem(&mut self, problem: Problem) {
        assert_ne!(problem.cause, Cause::ReaderFault);
    }

    fn progress(&mut self, done_bytes: u64, total_bytes: u64) {
        assert!(done_bytes <= total_bytes);
    }
}
