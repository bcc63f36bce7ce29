use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Open, Unanswered};
use threadkeep_model::{Agent, Cause, PartKind, Usage};
use threadkeep_sources::SourceParent;

use crate::formats::Format::{CodexBare, CodexLegacy};
use crate::formats::{Act, THREAD, chat, time};
use crate::support::{Home, Stored, lines, snapshot};

const SECOND: &str = "22222222-2222-4222-8222-222222222222";
const THIRD: &str = "33333333-3333-4333-8333-333333333333";

fn record(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn event(payload: Value) -> Value {
    record("event_msg", payload)
}

fn shown(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

fn item(payload: Value) -> Value {
    record("response_item", payload)
}

fn message(role: &str, text: &str) -> Value {
    item(json!({"type": "message", "role": role, "content": [{"text": text}]}))
}

fn prompt(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn script(id: &str, input: &str) -> Value {
    item(json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": input}))
}

fn output(id: &str, texts: &[&str]) -> Value {
    let pieces: Vec<_> = texts.iter().map(|text| json!({"text": text})).collect();
    item(json!({"type": "custom_tool_call_output", "call_id": id, "output": pieces}))
}

fn ran(id: &str, command: &str, output: &str) -> Value {
    shown(json!({"type": "CommandExecution", "id": id, "command": ["sh", "-lc", command], "aggregated_output": output}))
}

/// A rollout whose lines are numbered from its base's end.
fn rollout(meta: Value, records: &[Value]) -> String {
    let first = meta["history_base"]["end_ordinal_exclusive"].as_u64().unwrap_or(0) as usize;
    let mut all = [&[record("session_meta", meta)], records].concat();
    for (line, ordinal) in all.iter_mut().zip(first..) {
        (line["ordinal"], line["timestamp"]) = (ordinal.into(), time(ordinal).into());
    }
    lines(&all)
}

fn base(id: &str, end: usize) -> Value {
    json!({"thread_id": id, "end_ordinal_exclusive": end, "end_byte_offset": 1})
}

fn write(home: &Home, minute: u8, ids: &str, text: impl AsRef<[u8]>) -> PathBuf {
    home.write(&format!(".codex/sessions/2026/05/28/rollout-2026-05-28T10-{minute:02}-00-{ids}.jsonl"), text)
}

fn read(records: &[Value]) -> Stored {
    CodexLegacy.home(rollout(json!({"id": THREAD, "cwd": "/start"}), records)).read_only()
}

#[test]
fn text_written_twice_appears_once_and_injected_text_is_context() {
    let picture = [
        json!({"text": "<image name=[1]>"}),
        json!({"image_url": "data:image/png;base64,QUJD"}),
        json!({"text": "</image>"}),
    ];
    let marked = json!({"content_item_kinds": ["skills.text", "user.text"]});
    let stored = read(&[
        message("developer", "Rules"),
        message("user", "# AGENTS.md instructions for /app"),
        message("user", "Item first"),
        prompt("Item first"),
        event(json!({"type": "agent_reasoning", "text": "One"})),
        event(json!({"type": "agent_message", "message": "Hello"})),
        item(json!({"type": "reasoning", "summary": [{"text": "One"}, {"text": "Two"}], "encrypted_content": "x"})),
        message("assistant", "Hello"),
        message("user", "Warning: nobody typed this"),
        message("assistant", "Hello"),
        prompt("Event first"),
        item(
            json!({"type": "message", "role": "user", "content": [picture[0], picture[1], picture[2], {"text": "Event first"}]}),
        ),
        item(json!({
            "type": "message", "role": "user", "content": [{"text": "A skill"}, {"text": "<my_tag>Typed</my_tag>"}],
            "internal_chat_message_metadata_passthrough": marked,
        })),
        shown(json!({"type": "UserMessage", "content": [{"text": "<my_tag>Typed</my_tag>"}]})),
        message("assistant", "We did things"),
        record(
            "compacted",
            json!({"message": "Preamble:\nWe did things", "replacement_history": [message("user", "Item first")]}),
        ),
    ]);
    let expected = [
        "context: Rules",
        "context: # AGENTS.md instructions for /app",
        "prompt: Item first",
        "reply: One",
        "reply: Hello",
        "reply: Two",
        "instruction: Warning: nobody typed this",
        "reply: Hello",
        "prompt: QUJD | Event first",
        "context: A skill",
        "prompt: <my_tag>Typed</my_tag>",
        "compaction: We did things",
    ];
    assert_eq!((stored.said(), stored.sent), (expected.map(String::from).into(), expected.len()));
}

#[test]
fn a_wrapped_command_shows_as_itself_with_its_whole_output() {
    let header = "Script completed\nOutput:\n";
    let changes = json!({"a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+b\n"}, "n": {"type": "add", "content": "x\n"}});
    let stored = read(&[
        script(
            "a",
            "const r = await tools.exec_command({cmd: \"cat \\\"log\\\"\", yield_time_ms: 9});\ntext(r.output);",
        ),
        ran("exec-1", "cat \"log\"", "All of it"),
        output("a", &[header, "Warning: truncated output\nAll"]),
        script("b", r#"text(await tools.apply_patch("*** Begin Patch\n*** End Patch"))"#),
        shown(json!({"type": "FileChange", "id": "exec-2", "changes": changes, "stdout": "Success"})),
        output("b", &[header, "{}"]),
        script("c", "for (const cmd of all) text(await tools.exec_command({cmd}))"),
        ran("exec-3", "pwd", "/app"),
        output("c", &[header, "/app", "and more"]),
        script("d", r#"await tools.exec_command({"cmd": "make"})"#),
        output("d", &["Still running"]),
        ran("exec-4", "make", "Built"),
        shown(
            json!({"type": "CommandExecution", "id": "u", "source": "user_shell", "command": ["ls", "a b"], "stdout": "x"}),
        ),
        message("user", "<user_shell_command><command>ls</command><result>x</result></user_shell_command>"),
    ]);
    let expected = [
        "reply: command: cat \"log\"",
        "tool_output: All of it",
        "reply: --- a.py\n+++ a.py\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ n\n@@ -0,0 +1,1 @@\n+x\n",
        "tool_output: Success",
        "reply: for (const cmd of all) text(await tools.exec_command({cmd}))",
        "reply: command: pwd",
        "tool_output: /app",
        "tool_output: Script completed\nOutput:\nand more",
        "reply: command: make",
        "tool_output: Built",
        "command: !ls 'a b' | x",
    ];
    assert_eq!(stored.said(), expected);
    let ids = |kind| {
        stored.live().flat_map(|it| &it.parts).filter(move |it| it.kind == kind).flat_map(|it| it.call_id.as_deref())
    };
    assert_eq!(ids(PartKind::ToolCall).collect::<Vec<_>>(), ["a", "b", "c", "exec-3", "d"]);
    assert_eq!(ids(PartKind::ToolResult).collect::<Vec<_>>(), ["a", "b", "exec-3", "c", "d"]);
}

#[test]
fn older_calls_are_unwrapped() {
    let wrapped = json!({"output": "no\nsuch", "metadata": {"exit_code": 2}}).to_string();
    let stored = read(&[
        prompt("Go"),
        item(
            json!({"type": "function_call", "name": "shell", "call_id": "a", "arguments": r#"{"command":["bash","-lc","ls"]}"#}),
        ),
        item(json!({"type": "function_call_output", "call_id": "a", "output": wrapped})),
        item(json!({"type": "local_shell_call", "call_id": "b", "action": {"command": ["git", "log"]}})),
        item(json!({"type": "function_call_output", "call_id": "b", "output": {"content": "abc", "success": true}})),
        item(json!({"type": "web_search_call", "action": {"query": "rust"}})),
        message("assistant", "Done"),
    ]);
    let calls = [
        "reply: command: ls",
        "tool_output: no\nsuch",
        "reply: command: git log",
        "tool_output: abc",
        "reply: query: rust | ",
    ];
    assert_eq!(stored.said()[1..6], calls);
    assert!(stored.messages[2].0.parts[0].is_error);
    assert_eq!(stored.statuses(), [Completed]);
}

#[test]
fn turns_end_as_the_events_say() {
    let [start, complete] = ["task_started", "task_complete"].map(|kind| event(json!({"type": kind})));
    let turn = |records: &[Value]| [&[start.clone(), prompt("Go")], records].concat();
    let stored = read(
        &[
            turn(&[
                message("assistant", "Done"),
                complete.clone(),
                start.clone(),
                message("assistant", "Later"),
                complete.clone(),
            ]),
            turn(&[script("a", "x"), complete.clone()]),
            turn(&[event(json!({"type": "turn_aborted"}))]),
            turn(&[event(json!({"type": "task_complete", "error": {"message": "Refused"}}))]),
            turn(&[message("assistant", "Then it crashed")]),
            turn(&[message("assistant", "Not over yet")]),
        ]
        .concat(),
    );
    assert_eq!(stored.statuses(), [Completed, Unanswered, Interrupted, Failed, Interrupted, Open]);
    assert_eq!([&stored.boundaries()[0], &stored.boundaries()[3]], ["reply: Done", "failure: Refused"]);
}

#[test]
fn each_response_is_counted_once() {
    let tokens = |input| json!({"input_tokens": input, "cached_input_tokens": 10, "output_tokens": 3});
    let count = |total| {
        event(
            json!({"type": "token_count", "info": {"total_token_usage": tokens(total), "last_token_usage": tokens(50)}}),
        )
    };
    let stored = read(&[
        event(json!({"type": "token_count", "info": null})),
        count(950),
        count(950),
        count(50),
        record("token_usage_record", json!({"response_id": "r", "usage": tokens(50)})),
        count(100),
        record("turn_context", json!({"cwd": "/moved", "model": "big", "summary": "auto"})),
    ]);
    assert_eq!(stored.usage.into_values().collect::<Vec<_>>(), [Usage { input: 40, cached: 10, output: 3 }; 3]);
    assert_eq!((stored.facts.project.as_deref(), stored.facts.model.as_deref()), (Some("/moved"), Some("big")));
}

#[test]
fn the_oldest_files_and_rollbacks_read() {
    let stored = CodexBare.home(CodexBare.bytes(&chat(&["a", "b"]))).read_only();
    assert_eq!((stored.statuses(), stored.facts.created_at), (vec![Completed], Some(1_780_000_000_000)));
    let acts = [chat(&["a", "b", "c", "d"]), vec![Act::Rewind], chat(&["e"])].concat();
    assert_eq!(CodexLegacy.home(CodexLegacy.bytes(&acts)).read_only().retracted(), ["prompt: c", "reply: d"]);
}

#[test]
fn a_fork_inherits_through_archived_and_compressed_files() {
    let home = Home::new(Agent::Codex);
    let fork = |id, from, end, text| {
        rollout(
            json!({"id": id, "forked_from_id": from, "history_base": base(from, end)}),
            &[prompt(text), prompt("later")],
        )
    };
    write(&home, 1, SECOND, fork(SECOND, THREAD, 2, "second"));
    write(&home, 2, THIRD, fork(THIRD, SECOND, 4, "third"));
    let mut stored = home.read(&home.find(THIRD));
    assert_eq!((stored.prompts().len(), stored.causes()), (3, vec![Cause::MissingPiece]));

    let first = rollout(json!({"id": THREAD}), &[prompt("first"), prompt("not inherited")]);
    let packed = zstd::bulk::compress(first.as_bytes(), 1).unwrap();
    home.write(&format!(".codex/archived_sessions/rollout-2026-05-28T10-00-00-{THREAD}.jsonl.zst"), packed);
    home.sync(&home.find(THIRD), &mut stored);
    assert_eq!(stored.said(), ["prompt: first", "prompt: second", "prompt: third", "prompt: later"]);
    assert_eq!((stored.retracted().len(), stored.facts.parent), (0, Some(SourceParent::Fork { key: SECOND.into() })));

    let mut archived = home.read(&home.find(THREAD));
    assert!(archived.facts.archived && archived.prompts().len() == 2);
    assert!(!home.sync(&home.find(THREAD), &mut archived) && archived.sent == 0);
}

#[test]
fn a_cut_compressed_file_says_so() {
    let home = Home::new(Agent::Codex);
    let packed = zstd::bulk::compress(&CodexLegacy.bytes(&chat(&["a", "b"])), 1).unwrap();
    home.write(&format!("{}.zst", CodexLegacy.path()), [&packed[..], &packed[..20]].concat());
    let stored = home.read_only();
    assert_eq!((stored.said().len(), stored.causes()), (2, vec![Cause::Damaged]));
}

#[test]
fn bases_that_point_at_each_other_end() {
    let home = Home::new(Agent::Codex);
    write(&home, 1, THREAD, rollout(json!({"id": THREAD, "history_base": base(SECOND, 9)}), &[prompt("a")]));
    write(&home, 2, SECOND, rollout(json!({"id": SECOND, "history_base": base(THREAD, 5)}), &[prompt("b")]));
    let stored = home.read(&home.find(THREAD));
    assert_eq!((stored.said().len(), stored.causes()), (2, vec![Cause::MissingPiece]));
}

#[test]
fn rewinds_make_one_session_of_several_files() {
    let home = Home::new(Agent::Codex);
    let first =
        write(&home, 0, THREAD, rollout(json!({"id": THREAD}), &[prompt("kept"), prompt("also"), prompt("dropped")]));
    let mut stored = home.read_only();
    let rewind = |end, text| rollout(json!({"id": THREAD, "history_base": base(THREAD, end)}), &[prompt(text)]);
    write(&home, 1, &format!("{THREAD}_{SECOND}"), rewind(3, "retry"));
    assert!(home.sync(&home.only(), &mut stored));
    assert_eq!(stored.said(), ["prompt: kept", "prompt: also", "prompt: retry"]);

    let newest = write(&home, 2, &format!("{THREAD}_{THIRD}"), rewind(2, "final"));
    let found = home.only();
    assert_eq!((&found.path, &found.files[0], found.aliases.len()), (&newest, &newest, 2));
    assert_eq!(found.aliases[0], first.to_str().unwrap());
    let stored = home.read(&found);
    assert_eq!(stored.said(), ["prompt: kept", "prompt: final"]);
    assert_eq!(stored.retracted(), ["prompt: also", "prompt: dropped", "prompt: retry"]);
}

#[test]
fn a_subagent_leaves_out_its_parents_history() {
    let home = Home::new(Agent::Codex);
    let started = shown(json!({"type": "SubAgentActivity", "id": "call", "agent_thread_id": SECOND}));
    write(&home, 0, THREAD, rollout(json!({"id": THREAD}), &[prompt("Delegate"), started]));
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}});
    let meta = json!({"id": SECOND, "cwd": "/own", "source": source, "subagent_history_start_ordinal": 3});
    let task = item(json!({"type": "agent_message", "content": [{"text": "Count"}]}));
    let copied = record("session_meta", json!({"id": THREAD, "cwd": "/parent"}));
    write(&home, 1, SECOND, rollout(meta, &[copied, prompt("Delegate"), task, prompt("Faster")]));
    let stored = home.read(&home.find(SECOND));
    assert_eq!(stored.said(), ["instruction: Count", "instruction: Faster"]);
    assert_eq!(stored.facts.parent, Some(SourceParent::Subagent { key: THREAD.into(), call_id: Some("call".into()) }));
    assert_eq!(stored.facts.project.as_deref(), Some("/own"));
}

#[test]
fn a_renamed_file_keeps_its_key() {
    let home = CodexLegacy.home(CodexLegacy.bytes(&chat(&["a"])));
    fs::rename(home.only().path, home.path.join(".codex/sessions/mine.jsonl")).unwrap();
    assert_eq!(home.keys(), [THREAD]);
}

fn database(home: &Home, name: &str, title: &str) -> Connection {
    let database = Connection::open(home.write(name, "")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE threads (id, name, rollout_path)").unwrap();
    database
        .execute("INSERT INTO threads VALUES (?, ?, ?)", [THREAD, title, &format!("/other/{}", CodexLegacy.path())])
        .unwrap();
    database
}

#[test]
fn names_are_read_from_the_index_and_the_database_without_a_trace() {
    let home = CodexLegacy.home(CodexLegacy.bytes(&chat(&["a"])));
    let mut stored = home.read_only();
    // The writer is in this process, so SQLite gives the reader its writable map of the index.
    let files = || {
        let mut files = snapshot(&home.path);
        files.entry(home.path.join(".codex/state_12.sqlite-shm")).and_modify(Vec::clear);
        files
    };
    let mut title = || {
        let before = files();
        assert!(!home.sync(&home.only(), &mut stored));
        assert!(before == files());
        stored.title().unwrap().to_owned()
    };
    home.write(
        ".codex/session_index.jsonl",
        lines(&["Old", "Indexed"].map(|it| json!({"id": THREAD, "thread_name": it}))),
    );
    assert_eq!(title(), "Indexed");
    let open = database(&home, ".codex/state_12.sqlite", "Only in the log");
    write(&home, 9, &format!("{THREAD}_{SECOND}"), "");
    assert_eq!(title(), "Only in the log");
    open.execute("UPDATE threads SET name = 'Closed'", []).unwrap();
    drop(open);
    assert_eq!(title(), "Closed");
    assert!(
        home.source
            .catalog_files(&home.scope().root, &home.environment)
            .contains(&home.path.join(".codex/state_12.sqlite-wal"))
    );
}

#[test]
fn the_database_may_live_elsewhere() {
    let mut home = CodexLegacy.home("");
    drop([database(&home, "a %#/state_5.sqlite", "By variable"), database(&home, "b/state_5.sqlite", "By setting")]);
    home.environment = home.environment.clone().with("CODEX_SQLITE_HOME", home.path.join("a %#"));
    assert_eq!(home.read_only().title(), Some("By variable"));
    home.write(".codex/config.toml", "sqlite_home = '~/b'");
    assert_eq!(home.read_only().title(), Some("By setting"));
}

#[test]
fn corrupt_shared_files_are_problems_and_hide_no_thread() {
    let home = CodexLegacy.home("");
    home.write(".codex/state_5.sqlite", "not a database".repeat(99));
    home.write(".codex/session_index.jsonl", format!("{{torn\n{}\n", json!({"id": THREAD, "thread_name": "Kept"})));
    let causes: Vec<_> = home.discover().problems.iter().map(|problem| problem.cause).collect();
    assert_eq!((causes, home.read_only().title()), (vec![Cause::Damaged, Cause::BrokenRecord], Some("Kept")));
}
