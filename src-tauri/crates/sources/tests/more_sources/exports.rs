//! ChatGPT's and Claude.ai's conversations.

use serde_json::{Value, json};
use threadkeep_model::TurnStatus::Completed;
use threadkeep_model::{Agent, Cause};
use threadkeep_sources::imports::ImportError;

use crate::gemini_damage::spoiled;
use crate::importing::{Outcome, chatgpt, exchange, said, stored};
use crate::support::Stored;

fn read(conversation: Value) -> Stored {
    Outcome::of_bytes(json!([conversation]).to_string()).only()
}

fn claude(messages: &[(&str, &str, Value)]) -> Value {
    let message = |(second, (id, parent, content)): (usize, &(&str, &str, Value))| {
        let sender = if id.starts_with('q') { "human" } else { "assistant" };
        let time = format!("2026-05-01T10:00:{second:02}.000001Z");
        json!({"uuid": id, "parent_message_uuid": parent, "sender": sender, "created_at": time, "content": content})
    };
    json!({"uuid": "key", "name": "", "chat_messages": messages.iter().enumerate().map(message).collect::<Vec<_>>()})
}

#[test]
fn the_live_branch_ends_at_the_current_node_or_the_newest_leaf() {
    let nodes =
        [("q", "root", said("user", "Q")), ("a", "q", said("assistant", "A")), ("b", "q", said("assistant", "B"))];
    for (current, order) in [("a", ["q", "b", "a"]), ("gone", ["q", "a", "b"])] {
        let stored = read(chatgpt("k", current, &nodes));
        let seen: Vec<_> = stored.messages.iter().map(|(message, is_live)| (&*message.id, *is_live)).collect();
        assert_eq!(seen, order.into_iter().zip([true, false, true]).collect::<Vec<_>>());
        assert_eq!((&*stored.ends()[0].last_message_id, stored.statuses()), (order[2], vec![Completed]));
    }
}

#[test]
fn a_missing_parent_or_a_cycle_loses_nothing() {
    for parents in [["root", "q", "gone"], ["r", "q", "a"], ["root", "a", "a"]] {
        let nodes: Vec<_> =
            ["q", "a", "r"].into_iter().zip(parents).map(|(id, parent)| (id, parent, said("user", id))).collect();
        assert_eq!(read(chatgpt("k", "r", &nodes)).said(), ["prompt: q", "prompt: a", "prompt: r"], "{parents:?}");
    }
}

#[test]
fn words_from_an_unknown_role_stay_in_sight() {
    let nodes = [("s", "root", said("system", "S")), ("q", "s", said(" User", "Q")), ("c", "q", said("critic", "C"))];
    assert_eq!(read(chatgpt("k", "c", &nodes)).said(), ["context: S", "prompt: Q", "instruction: C"]);
}

#[test]
fn calls_are_paired_and_markers_resolved() {
    let call = json!({"author": {"role": "assistant"}, "recipient": "python", "content": {"content_type": "code", "text": "1+1"}});
    let mut answer = said(
        "assistant",
        "\u{E203}Two\u{E204}\u{E200}cite\u{E202}t0\u{E201}\u{E200}cite\u{E202}t1\u{E201}【3†source】【注】\u{E200}entity\u{E202}[\"city\",\"Oslo\"]\u{E201}",
    );
    answer["metadata"] = json!({"content_references": [{"matched_text": "\u{E200}cite\u{E202}t0\u{E201}", "items": [{"title": "T", "url": "u"}]}]});
    let profile =
        json!({"author": {"role": "user"}, "content": {"content_type": "user_editable_context", "user_profile": "Me"}});
    let nodes = [
        ("p", "root", profile),
        ("q", "p", said("user", "Q")),
        ("c", "q", call.clone()),
        ("t", "c", said("tool", "2")),
        ("d", "t", call),
        ("a", "d", answer),
    ];
    let stored = read(chatgpt("k", "a", &nodes));
    let expected = [
        "context: Me",
        "prompt: Q",
        "reply: 1+1",
        "tool_output: 2",
        "reply: 1+1",
        "tool_output: ",
        "reply: Two([T](u))【注】Oslo",
    ];
    assert_eq!((stored.said(), stored.statuses()), (expected.map(String::from).into(), vec![Completed]));
}

#[test]
fn claude_splits_calls_from_results_and_replays_edits() {
    let artifact = |input| json!({"type": "tool_use", "name": "artifacts", "input": input});
    let ok = json!({"type": "tool_result", "content": [{"type": "text", "text": "OK"}]});
    let mut conversation = claude(&[
        ("q", "", json!([{"type": "injected_prompt_block", "prompt": "Today"}, {"type": "text", "text": "Write"}])),
        ("a", "", json!([artifact(json!({"id": "d", "content": "red fox"})), ok, {"type": "text", "text": "Done"}])),
        ("q2", "", json!([])),
        ("a2", "", json!([artifact(json!({"id": "d", "old_str": "red", "new_str": "grey"})), ok])),
    ]);
    conversation["chat_messages"][0]["attachments"] = json!([{"file_name": "n.txt", "extracted_content": "Notes"}]);
    conversation["chat_messages"][2]["text"] = json!("Change");
    let stored = read(conversation);
    let said = stored.said();
    assert_eq!(said[..3], ["prompt: Write", "context: Today", "instruction: [n.txt]\n\nNotes"]);
    assert_eq!(said[4..7], ["tool_output: OK", "reply: Done", "prompt: Change"]);
    assert_eq!((&*said[8], stored.statuses(), stored.title()), ("tool_output: OK\ngrey fox", vec![Completed; 2], None));
}

#[test]
fn a_later_export_keeps_the_ids_of_what_an_edit_replaced() {
    let root = "00000000-0000-4000-8000-000000000000";
    let all =
        [("q", root, json!("Q")), ("a", "q", json!("A")), ("q2", root, json!("Edited")), ("a2", "q2", json!("B"))];
    let mut later = claude(&all);
    later["chat_messages"].as_array_mut().unwrap().reverse();
    let outcome = Outcome::of_bytes(json!([claude(&all[..2]), later]).to_string());
    let [before, after] = &outcome.conversations[..] else { panic!() };
    assert_eq!(
        (outcome.keys(), after.agent, &after.messages[..2]),
        (vec!["key"; 2], Agent::ClaudeAi, &before.messages[..])
    );
    assert_eq!(after.retracted, ["q", "a"]);
    assert!(after.facts.updated_at > before.facts.updated_at);
}

#[test]
fn damage_costs_only_the_broken_conversation() {
    let middle = chatgpt("b", "q", &[("q", "root", said("user", "middle"))]);
    let text = json!([exchange("a"), middle, exchange("c"), {}, null, exchange("d")]).to_string();
    for (bytes, word, is_reported) in spoiled(&text, &format!("{middle},")) {
        let (outcome, context) = (Outcome::of_bytes(&bytes), String::from_utf8_lossy(&bytes));
        let keys = if word.is_some() { &["a", "b", "c", "d"][..] } else { &["a", "c", "d"] };
        assert_eq!((&outcome.keys()[..], outcome.error), (keys, None), "{context}");
        assert_eq!(
            outcome.problems.iter().any(|problem| problem.cause == Cause::BrokenRecord),
            is_reported,
            "{context}"
        );
        assert!(word.is_none_or(|word| stored(&outcome.conversations[1]).prompts()[0].text() == word));
    }
    let cut = Outcome::of_bytes(&text[..text.len() - 30]);
    assert_eq!((cut.keys(), cut.problems.len()), (vec!["a", "b", "c"], 1));
}

#[test]
fn a_large_list_streams_with_progress_and_can_be_stopped() {
    let mut all: Vec<_> = (0..6000).map(|key| exchange(&key.to_string())).collect();
    all[9]["mapping"]["a"]["message"] = said("assistant", &"long ".repeat(1 << 20));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(all).to_string()).unwrap();
    let (outcome, size) = (Outcome::of(file.path()), file.path().metadata().unwrap().len());
    assert_eq!(
        (outcome.conversations.len(), outcome.problems.len(), outcome.progress.last()),
        (6000, 0, Some(&(size, size)))
    );
    assert!(outcome.progress.is_sorted() && outcome.progress.len() > 5);
    let stopped = Outcome { stop_after: Some(2), ..Outcome::default() }.run(file.path());
    assert_eq!((stopped.conversations.len(), stopped.error), (2, Some(ImportError::Stopped)));
}

#[test]
fn what_is_no_export_is_refused_with_its_cause() {
    for bytes in ["", "[]", "<html>{}</html>", r#"[{"uuid":"u","full_name":"An account"}]"#] {
        assert_eq!(Outcome::of_bytes(bytes).error, Some(ImportError::Unrecognised));
    }
    for bytes in [r#"[{"create_time":NaN,"mapping":{}}]"#, r#"[{"title":"Cut sh"#, &r#"{"a":"#.repeat(200_000)] {
        assert_eq!(Outcome::of_bytes(bytes).error, Some(ImportError::InvalidJson));
    }
    assert_eq!(Outcome::of_bytes(b"\xFF\xFE[\0").error, Some(ImportError::NotUtf8));
    let folder = tempfile::tempdir().unwrap();
    let manifest = folder.path().join("manifest-1.json");
    assert_eq!(Outcome::of(&manifest).error, Some(ImportError::NotFound));
    std::fs::write(&manifest, r#"{"files":[]}"#).unwrap();
    assert!(Outcome::of(&manifest).error.unwrap().message().contains("conversations-000.zip"));
}
