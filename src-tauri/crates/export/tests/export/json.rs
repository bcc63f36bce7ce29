use serde_json::{Value, json};
use threadkeep_model::api::ExportFormat::Json;
use threadkeep_model::{Message, MessageKind, Part};

use crate::support::*;

fn parsed(messages: &[Message]) -> Value {
    serde_json::from_str(&export(Json, "Cart", messages)).unwrap()
}

#[test]
fn messages_keep_their_roles_and_exact_text() {
    let results = [Part::tool_result("a", "\x1b[31mno\r\n", true), Part::tool_result("b", "yes", false)];
    let document = parsed(&[
        message(MessageKind::Prompt, [Part::text("<b>\"Why\"</b>"), Part::image("image/png", "AAAA")]),
        message(MessageKind::Reply, [Part::reasoning("Hm"), Part::text("Looking")]),
        call("a", "Bash", &[("command", "ls", false), ("timeout", "5", true)]),
        message(MessageKind::ToolOutput, results),
    ]);
    assert_eq!((&document["title"], &document["created_at"]), (&json!("Cart"), &json!("2023-11-14T22:13:20Z")));
    let messages = document["messages"].as_array().unwrap();
    let said: Value = messages.iter().map(|message| json!([message["role"], message["content"]])).collect();
    let expected = json!([
        ["user", "<b>\"Why\"</b>"],
        ["assistant", "Looking"],
        ["assistant", ""],
        ["tool", "\x1b[31mno\r\n"],
        ["tool", "yes"]
    ]);
    assert_eq!(said, expected);
    assert_eq!(messages[0]["images"], json!([{ "media_type": "image/png", "base64": "AAAA" }]));
    assert_eq!(messages[1]["reasoning_content"], "Hm");
    assert_eq!(
        messages[2]["tool_calls"],
        json!([{ "id": "a", "name": "Bash", "arguments": { "command": "ls", "timeout": 5 } }])
    );
    assert_eq!((&messages[3]["tool_call_id"], &messages[3]["is_error"]), (&json!("a"), &json!(true)));
    assert_eq!(parsed(&[])["messages"], json!([]));
}

#[test]
fn arguments_stay_apart_when_secrets_among_them_are_masked() {
    let command = format!("é {} --now", key("ghp_", 36));
    let arguments =
        [("cmd", &*command, false), ("password", "hunter22", false), ("env", r#"{"DB_PASS":"s3cr3t!!"}"#, true)];
    let input = &parsed(&[call("a", "Run", &arguments)])["messages"][0]["tool_calls"][0]["arguments"];
    assert_eq!(*input, json!({ "cmd": "é [masked] --now", "password": "[masked]", "env": { "DB_PASS": "[masked]" } }));
}
