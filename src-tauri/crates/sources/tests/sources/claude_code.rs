use serde_json::{Value, json};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Open, Unanswered};
use threadkeep_model::{Cause, PartKind, TitleOrigin, Usage};
use threadkeep_sources::SourceParent;

use crate::formats::{Act, Format::Claude, chat};
use crate::support::{Home, Stored, lines};

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn reply(block: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [block]}})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn call(id: &str) -> Value {
    reply(json!({"type": "tool_use", "id": id, "name": "Bash", "input": {}}))
}

fn result(id: &str, content: impl Into<Value>) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": content.into()}]))
}

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

/// Numbers the records from 0, and makes each the child of the one before unless it names a parent.
fn chain(records: &[Value]) -> String {
    let link = |(n, record): (usize, &Value)| {
        let parent = record.get("parentUuid").cloned().unwrap_or(n.checked_sub(1).map(|it| it.to_string()).into());
        with(with(record.clone(), "uuid", n.to_string()), "parentUuid", parent)
    };
    lines(&records.iter().enumerate().map(link).collect::<Vec<_>>())
}

fn read(records: &[Value]) -> Stored {
    Claude.home(chain(records)).read_only()
}

#[test]
fn only_typed_text_is_a_prompt() {
    let attachment = |fields| json!({"type": "attachment", "attachment": fields});
    let stored = read(&[
        user(json!([text("<system-reminder>Be brief</system-reminder>"), text("Hello")])),
        with(user("Skill text"), "isMeta", true),
        with(user("From a peer"), "origin", json!({"kind": "channel"})),
        user("<task-notification>Done</task-notification>"),
        user("<command-message>m</command-message>\n<command-name>/model</command-name><command-args>x</command-args>"),
        json!({"type": "system", "subtype": "local_command", "content": "<local-command-stdout>Set</local-command-stdout>"}),
        user("<bash-input>ls</bash-input>"),
        user("<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"),
        with(attachment(json!({"type": "date"})), "rendered", json!([{"content": "It is May"}])),
        attachment(json!({"type": "prompt_snapshot", "content": "You are"})),
        json!({"type": "api-request-blob", "message": {"content": "Hello"}}),
        attachment(json!({"type": "queued_command", "prompt": "Only queued", "commandMode": "prompt"})),
        attachment(json!({"type": "queued_command", "prompt": "Queued twice"})),
        user("Queued twice"),
        attachment(json!({"type": "queued_command", "prompt": "Ping", "commandMode": "task-notification"})),
    ]);
    let expected = [
        "context: <system-reminder>Be brief</system-reminder>",
        "prompt: Hello",
        "context: Skill text",
        "context: From a peer",
        "context: <task-notification>Done</task-notification>",
        "command: /model x",
        "command: Set",
        "command: !ls",
        "command: a\nb",
        "context: It is May",
        "prompt: Only queued",
        "prompt: Queued twice",
        "context: Ping",
    ];
    assert_eq!(stored.said(), expected);
}

#[test]
fn blocks_become_parts() {
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}});
    let stored = read(&[
        reply(json!({"type": "thinking", "thinking": "Hm", "signature": "x"})),
        reply(json!({"type": "tool_use", "id": "c", "name": "Write", "input": {"content": "a\n\"b\"", "mode": [1]}})),
        user(
            json!([{"type": "tool_result", "tool_use_id": "c", "is_error": true, "content": [text("x"), image, text("y")]}]),
        ),
    ]);
    assert_eq!(stored.said(), ["reply: Hm", "reply: content: a\n\"b\"\nmode: [1]", "tool_output: x\ny | QUJD"]);
    let parts: Vec<_> = stored.live().flat_map(|message| &message.parts).collect();
    let kinds = [PartKind::Reasoning, PartKind::ToolCall, PartKind::ToolResult, PartKind::Image];
    assert_eq!(parts.iter().map(|part| part.kind).collect::<Vec<_>>(), kinds);
    assert_eq!(parts[1].arguments.iter().map(|argument| argument.is_json).collect::<Vec<_>>(), [false, true]);
    assert!(parts[2].is_error && parts[2].call_id == parts[1].call_id);
}

#[test]
fn turns_end_as_the_records_say() {
    let mut more_to_come = reply(text("Let me look"));
    more_to_come["message"]["stop_reason"] = "tool_use".into();
    let stored = read(&[
        user("completed"),
        call("a"),
        result("a", "ok"),
        reply(text("Done")),
        user("<bash-input>ls</bash-input>"),
        reply(text("About that command")),
        user("unanswered"),
        call("b"),
        user("interrupted"),
        with(reply(text("Half")), "isAbortedMidStream", true),
        user("[Request interrupted by user]"),
        user("failed"),
        with(reply(text("API Error: 500")), "isApiErrorMessage", true),
        user("open"),
        more_to_come,
    ]);
    assert_eq!(stored.statuses(), [Completed, Unanswered, Interrupted, Failed, Open]);
    assert_eq!(stored.boundaries()[0], "reply: Done");
}

#[test]
fn a_turn_that_goes_on_is_open_again() {
    let records = [user("Go"), reply(text("First")), call("a")];
    let home = Claude.home(chain(&records[..2]));
    let mut stored = home.read_only();
    assert_eq!(stored.statuses(), [Completed]);
    home.write(Claude.path(), chain(&records));
    assert!(!home.sync(&home.only(), &mut stored));
    assert_eq!((stored.statuses(), stored.sent), (vec![Open], 1));
}

#[test]
fn a_rewind_is_retracted_but_parallel_results_and_compacted_history_are_not() {
    let mut acts = chat(&["one"]);
    acts.extend([Act::Tools(2), Act::Compact, Act::Reply("two".into()), Act::Prompt("wrong".into()), Act::Tools(1)]);
    acts.extend([Act::Rewind, Act::Prompt("right".into())]);
    let stored = Claude.home(Claude.bytes(&acts)).read_only();
    assert_eq!(stored.retracted(), ["prompt: wrong", "reply: ", "tool_output: ok"]);
    assert_eq!(
        stored.said()[3..],
        ["tool_output: ok", "tool_output: ok", "compaction: So far", "reply: two", "prompt: right"]
    );
    assert_eq!(stored.statuses(), [Completed, Open]);
}

#[test]
fn the_live_branch_is_the_one_written_last() {
    let child = |record, parent: &str| with(record, "parentUuid", parent);
    let late_progress = json!({"type": "progress", "parentUuid": "3"});
    let records =
        [user("a"), reply(text("b")), user("c"), child(user("d"), "1"), child(reply(text("e")), "2"), late_progress];
    assert_eq!(read(&records).retracted(), ["prompt: d"]);
    let restarted = [user("a"), reply(text("b")), with(user("c"), "parentUuid", Value::Null)];
    assert_eq!(read(&restarted).said(), ["prompt: c"]);
}

#[test]
fn facts_come_from_the_records() {
    let response = |model, output_tokens| {
        let usage = json!({
            "input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 40, "output_tokens": output_tokens,
        });
        json!({"type": "assistant", "cwd": "/later", "message": {"id": "r", "model": model, "content": "x", "usage": usage}})
    };
    let stored =
        read(&[with(user("Hi"), "cwd", "/first"), response("big", 5), response("big", 9), response("<synthetic>", 0)]);
    assert_eq!((stored.facts.project.as_deref(), stored.facts.model.as_deref()), (Some("/first"), Some("big")));
    assert_eq!(stored.usage, [("r".to_owned(), Usage { input: 3, cached: 40, output: 9 })].into());
}

#[test]
fn a_custom_title_outranks_its_side_file_and_that_a_generated_one() {
    let home = Claude.home(chain(&[user("Hi")]));
    let mut stored = home.read_only();
    let mut title = || {
        assert!(!home.sync(&home.only(), &mut stored));
        stored.facts.title.clone().map(|title| (title.text, title.origin))
    };
    let add =
        |kind: &str, field: &str, text: &str| home.append(Claude.path(), lines(&[json!({"type": kind, field: text})]));
    assert_eq!(title(), None);
    add("ai-title", "aiTitle", "Generated");
    assert_eq!(title(), Some(("Generated".into(), TitleOrigin::Automatic)));
    assert!(
        home.only()
            .files
            .contains(&home.write(".claude/projects/-app/s/custom-title.json", r#"{"customTitle":"Side"}"#))
    );
    assert_eq!(title(), Some(("Side".into(), TitleOrigin::Manual)));
    add("custom-title", "customTitle", "Line");
    add("ai-title", "aiTitle", "Generated again");
    assert_eq!(title(), Some(("Line".into(), TitleOrigin::Manual)));
    add("custom-title", "customTitle", "");
    assert_eq!(title(), Some((String::new(), TitleOrigin::Manual)));
}

#[test]
fn a_summary_titles_the_session_of_its_leaf_unless_it_is_an_error() {
    let summary = |text| json!({"type": "summary", "summary": text, "leafUuid": "leaf"});
    let stored =
        read(&[summary("API Error: 401"), summary("Invalid API key · Please run /login"), summary("Fix login")]);
    assert_eq!((stored.title(), &stored.summaries[..]), (None, &[("leaf".to_owned(), "Fix login".to_owned())][..]));
}

fn spilled(path: &str) -> Home {
    let preview = format!("<persisted-output>\nToo large. Full output saved to: {path}\n\nPreview:\nStart");
    Claude.home(chain(&[result("a", preview)]))
}

#[test]
fn spilled_output_is_read_in_full_once_it_is_there() {
    for session in ["s", "forked-from"] {
        let home = spilled(&format!(r"C:\Users\x\.claude\projects\-app\{session}\tool-results\big.txt"));
        let mut stored = home.read_only();
        assert_eq!((stored.causes(), &stored.partial[..]), (vec![Cause::MissingPiece], &["0".to_owned()][..]));
        let path = home.write(&format!(".claude/projects/-app/{session}/tool-results/big.txt"), "Start to end");
        assert_eq!(home.only().files.contains(&path), session == "s");
        home.sync(&home.only(), &mut stored);
        assert_eq!(stored.said(), ["tool_output: Start to end"], "{session}");
    }
    let copy = spilled("/other/original/tool-results/big.txt");
    copy.write(".claude/projects/-app/s/tool-results/big.txt", "The copy's own");
    assert_eq!(copy.read_only().said(), ["tool_output: The copy's own"]);
}

#[test]
fn a_spill_path_reaches_no_other_file() {
    let other = Claude.home("");
    let outside = other.write("x/tool-results/secret.txt", "secret");
    for path in [outside.to_str().unwrap(), "../tool-results/secret.txt", "a/b/../../../secret.txt"] {
        let home = spilled(path);
        home.write(".claude/secret.txt", "secret");
        home.write(".claude/projects/tool-results/secret.txt", "secret");
        let stored = home.read(&home.find("s"));
        assert!(stored.said()[0].ends_with("Start") && stored.partial.len() == 1, "{path}");
    }
}

#[test]
fn subagents_are_children_and_warm_ups_are_nothing() {
    let home = Claude.home("");
    let agent = |first: Value| {
        chain(&[first, reply(text("Found"))].map(|it| with(with(it, "isSidechain", true), "sessionId", "s")))
    };
    home.write(".claude/projects/-app/s/subagents/agent-new.jsonl", agent(user("Search")));
    home.write(".claude/projects/-app/s/subagents/agent-new.meta.json", r#"{"toolUseId":"call"}"#);
    home.write(".claude/projects/-app/agent-old.jsonl", agent(user("Search")));
    home.write(".claude/projects/-app/agent-warm.jsonl", agent(user("Warmup")));
    home.write(".claude/projects/-app/agent-warmer.jsonl", agent(reply(text("Ready"))));
    for (key, call_id) in [("s/agent-new", Some("call".to_owned())), ("agent-old", None)] {
        let stored = home.read(&home.find(key));
        assert_eq!(stored.said(), ["instruction: Search", "reply: Found"]);
        assert_eq!(
            (stored.facts.parent, stored.facts.unlisted),
            (Some(SourceParent::Subagent { key: "s".into(), call_id }), false)
        );
    }
    for key in ["agent-warm", "agent-warmer"] {
        let stored = home.read(&home.find(key));
        assert!(stored.messages.is_empty() && stored.facts.unlisted && stored.facts.parent.is_none());
    }
}

#[test]
fn an_inline_subagent_is_kept_without_disturbing_its_parent() {
    let aside = |record| with(record, "isSidechain", true);
    let task = with(aside(user("Search")), "parentUuid", Value::Null);
    let answer = with(result("a", "ok"), "parentUuid", "1");
    let stored = read(&[user("Go"), call("a"), task, aside(call("inner")), answer, reply(text("Done"))]);
    assert_eq!((stored.said().len(), &*stored.said()[2]), (6, "instruction: Search"));
    assert_eq!(stored.statuses(), [Completed]);
}
