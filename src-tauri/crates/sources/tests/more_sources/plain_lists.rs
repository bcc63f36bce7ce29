use serde_json::{Value, json};
use threadkeep_model::{Agent, TurnStatus};

use crate::gemini_damage::spoiled;
use crate::importing::Outcome;
use crate::support::{Home, lines};

fn chat(texts: &[&str]) -> Vec<Value> {
    texts
        .iter()
        .zip(["user", "assistant"].iter().cycle())
        .map(|(text, role)| json!({"role": role, "content": text}))
        .collect()
}

#[test]
fn every_spelling_of_a_list_reads_alike() {
    let messages = chat(&["yes", "ok", "yes", "ok"]);
    let expected = Outcome::of_bytes(lines(&messages)).only();
    assert_eq!((expected.messages.len(), expected.statuses()), (4, vec![TurnStatus::Completed; 2]));
    let wrapped = json!({"messages": messages});
    for text in [format!("{:#}", json!(messages)), wrapped.to_string(), json!({"conversations": [wrapped]}).to_string()]
    {
        assert_eq!(Outcome::of_bytes(text).only().messages, expected.messages);
    }
}

#[test]
fn a_grown_file_keeps_its_key_and_other_conversations_get_their_own() {
    let home = Home::new(Agent::OpenCode);
    let import = |name, text: String| Outcome::of(&home.write(name, text)).conversations;
    let first = import("a/chat.jsonl", lines(&chat(&["hi"]))).remove(0);
    let grown = import("a/chat.jsonl", lines(&chat(&["hi", "hello", "hi"]))).remove(0);
    assert_eq!((first.agent, &first.key, &first.messages[..]), (Agent::Threadkeep, &grown.key, &grown.messages[..1]));

    let mut all = vec![first];
    all.extend(import("b/chat.jsonl", lines(&chat(&["hi", "hello", "bye"]))));
    all.extend(import("a/chat.jsonl", lines(&chat(&["overwritten"]))));
    all.extend(import("many.jsonl", lines(&["one", "two"].map(|answer| json!({"messages": chat(&["hi", answer])})))));
    assert_eq!(all.iter().map(|it| &it.key).collect::<std::collections::HashSet<_>>().len(), 5);
}

#[test]
fn api_messages_keep_their_calls_and_images() {
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let messages = json!([
        {"role": "system", "content": "Be brief"},
        {"role": "User", "content": [{"type": "text", "text": "Look"}, image]},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{\"x\":1}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "1"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "d", "name": "f", "input": {"x": 2}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": "2"}]},
        {"role": "assistant", "content": "Done"},
    ]);
    let stored = Outcome::of_bytes(messages.to_string()).only();
    let expected = [
        "context: Be brief",
        "prompt: Look | AAAA",
        "reply: x: 1",
        "tool_output: 1",
        "reply: x: 2",
        "tool_output: 2",
        "reply: Done",
    ];
    assert_eq!((stored.said(), stored.statuses()), (expected.map(String::from).into(), vec![TurnStatus::Completed]));
}

#[test]
fn damage_costs_only_the_broken_message() {
    let messages = chat(&["first", "middle", "last"]);
    for (text, record) in
        [(lines(&messages), lines(&messages[1..2])), (json!(messages).to_string(), format!("{},", messages[1]))]
    {
        for (bytes, word, is_reported) in spoiled(&text, &record) {
            let stored = Outcome::of_bytes(&bytes).only();
            let texts: Vec<_> = stored.live().map(|message| message.text()).collect();
            let expected: Vec<_> =
                [Some("first"), word, Some("last")].into_iter().flatten().map(String::from).collect();
            assert_eq!(
                (texts, !stored.problems.is_empty()),
                (expected, is_reported),
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}
