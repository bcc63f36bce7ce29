use serde_json::{Value, json};
use threadkeep_testbed::{Home, files};

use crate::process::{Rpc, run};

#[test]
fn malformed_requests_get_standard_errors_and_the_server_goes_on_until_its_input_closes() {
    let home = Home::default();
    let mut rpc = Rpc::start(&home);
    let oversized = format!("\"{}\"", "x".repeat(17 << 20));
    for (line, code) in [("{", -32700), ("[]", -32600), (r#"{"method":"sync"}"#, -32600), (&oversized, -32600)] {
        rpc.send_line(line);
        assert_eq!(rpc.wait_for(|line| line.get("error").is_some())["error"]["code"], code);
    }
    assert_eq!(rpc.reply("unknown", json!({}))["error"]["code"], -32601);
    assert_eq!(rpc.reply("search", json!({}))["error"]["message"], "Invalid params: missing field `query`.");
    rpc.send_line(
        "\u{feff}[{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"sync\"},{\"jsonrpc\":\"2.0\",\"method\":\"sync\"}]\r",
    );
    assert_eq!(
        rpc.wait_for(Value::is_array),
        json!([{ "jsonrpc": "2.0", "id": "a", "result": { "sessions": 0, "problems": 0 } }])
    );
    assert!(rpc.finish());
}

#[test]
fn there_is_no_bare_session_id_selector() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    let mut rpc = Rpc::start(&home);
    let id =
        rpc.call("copy_session", json!({ "target": session.target(), "operationId": "c" }))["ref"]["sessionId"].clone();
    for target in [json!({ "sessionId": id }), json!({ "ref": { "sessionId": id }, "sessionPath": session.path }), id] {
        assert_eq!(
            rpc.reply("get_session", json!({ "target": target }))["error"]["data"]["sessionCode"],
            "invalid_selector"
        );
    }
}

#[test]
fn versions_are_strings_and_a_business_error_has_its_four_fields() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let mut rpc = Rpc::start(&home);
    let saved = rpc.call("set_title", json!({ "target": target, "title": "A", "expectedVersion": "0" }));
    assert!(saved["titleVersion"].is_string() && saved["lifecycleGeneration"].is_string());

    let error =
        rpc.reply("set_title", json!({ "target": target, "title": "B", "expectedVersion": "0" }))["error"].clone();
    assert!(error["message"].as_str().unwrap().starts_with("session_operation:title_conflict:"));
    let data = &error["data"];
    assert_eq!(
        (&data["sessionCode"], &data["retryable"], &data["targetKey"]),
        (&json!("title_conflict"), &json!(true), &saved["targetKey"])
    );
    assert!(data["operationId"].is_string());
}

#[test]
fn an_unclassified_failure_shows_no_path_key_or_provider_body_and_its_cause_is_logged() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let mut rpc = Rpc::start(&home);
    rpc.call("sync", json!({}));
    let secrets = ["/srv/private/file", "sk-seeded-key", "upstream-body"];
    let trigger = format!(
        "CREATE TRIGGER seeded BEFORE UPDATE ON sessions BEGIN SELECT RAISE(ABORT, '{}'); END",
        secrets.join(" ")
    );
    rusqlite::Connection::open(home.library().join("library.sqlite")).unwrap().execute_batch(&trigger).unwrap();

    let failed = rpc.reply("archive_session", json!({ "target": target }));
    assert_eq!(failed["error"]["data"]["sessionCode"], "operation_failed");
    let replies = [
        failed,
        rpc.reply("get_session", json!({ "target": { "sessionPath": secrets[0] } })),
        rpc.reply("list_sessions", json!({ "limit": secrets[1], "lifecycle": secrets[2] })),
    ];
    for reply in replies {
        assert!(
            reply.get("error").is_some() && secrets.iter().all(|secret| !reply.to_string().contains(secret)),
            "{reply}"
        );
    }
    assert!(std::fs::read_to_string(&files(&home.library().join("logs"))[0]).unwrap().contains(secrets[0]));
}

#[test]
fn a_change_made_by_another_process_arrives_as_a_notification() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let mut rpc = Rpc::start(&home);
    let key = rpc.call("get_session", json!({ "target": session.target() }))["targetKey"].clone();

    run(&home, &["archive", "one"]);
    assert_eq!(rpc.wait_for(|line| line["method"] == "session_archived")["params"]["targetKey"], key);
    session.prompt("two");
    assert_eq!(rpc.wait_for(|line| line["method"] == "session_history_changed")["params"]["targetKey"], key);
}
