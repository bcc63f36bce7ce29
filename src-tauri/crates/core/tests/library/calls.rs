use serde_json::{Value, json};
use threadkeep_core::api::*;
use threadkeep_model::ErrorCode;
use threadkeep_testbed::Home;

use crate::app::{App, code};

/// Stores each call, and reads it back.
fn read<const N: usize>(calls: [(&str, Value); N]) -> [CallView; N] {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["Change it"]);
    for (index, (tool, input)) in calls.into_iter().enumerate() {
        session.call(&format!("c{index}"), tool, input);
        session.result(&format!("c{index}"), "done");
    }
    let (app, target) = (App::synced(&home), session.target());
    let messages = app.page(&target, 100, None).unwrap().messages;
    let read = |message: &MessageView| {
        app.read_call(ReadCall { target: target.clone(), message_id: message.id.clone(), part: 0 })
    };
    assert_eq!(code(read(&messages[0])), ErrorCode::InvalidInput);
    let calls = messages.iter().filter(|message| message.parts[0].summary.is_some());
    calls.map(|call| read(call).unwrap()).collect::<Vec<_>>().try_into().unwrap()
}

fn shown(call: &CallView) -> String {
    let file = |file: &FileChange| {
        let lines = file.lines.iter().map(|line| match line.kind {
            DiffLineKind::Context => format!("| {}", line.text),
            DiffLineKind::Added => format!("|+{}", line.text),
            DiffLineKind::Removed => format!("|-{}", line.text),
            DiffLineKind::Gap => format!("|~{}", line.text),
        });
        let moved = file.moved_to.as_ref().map(|path| format!(">{path}")).unwrap_or_default();
        format!("{:?} {}{moved}{}", file.kind, file.path, lines.collect::<String>())
    };
    call.changes.iter().map(file).collect::<Vec<_>>().join("; ")
}

#[test]
fn each_agents_edit_is_the_same_diff() {
    let (old, new) = ("a\nb\nc", "a\n乙\nc\nd");
    for call in read([
        ("Edit", json!({ "file_path": "x.py", "old_string": old, "new_string": new })),
        ("replace", json!({ "file_path": "x.py", "instruction": "Fix", "old_string": old, "new_string": new })),
        ("edit", json!({ "filePath": "x.py", "oldString": old, "newString": new })),
        ("edit_file", json!({ "path": "x.py", "old_string": old, "new_string": new })),
    ]) {
        assert_eq!(shown(&call), "Edit x.py| a|-b|+乙| c|+d");
        assert_eq!((call.changes[0].added, call.changes[0].removed, call.is_cut), (2, 1, false));
    }
}

#[test]
fn several_edits_a_write_and_a_read() {
    let edits = json!([{ "old_string": "a", "new_string": "b" }, { "old_string": "c", "new_string": "" }]);
    let [several, write, other] = read([
        ("MultiEdit", json!({ "file_path": "x", "edits": edits })),
        ("Write", json!({ "file_path": "y", "content": "one\r\ntwo\r\n" })),
        ("Read", json!({ "file_path": "z" })),
    ]);
    assert_eq!(shown(&several), "Edit x|-a|+b|~|-c");
    assert_eq!(shown(&write), "Write y|+one|+two");
    assert_eq!(other, CallView { path: Some("z".into()), ..CallView::default() });
}

#[test]
fn patches_of_both_formats() {
    let envelope = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ fn f\n x\n-y\n+z\n*** Add File: c\n+new\n\
                    *** Delete File: d\n*** End Patch";
    let unified = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- old\n+++ new\n end\n--- /dev/null\n+++ n\n@@\n+1\n";
    let [tool, shell, unified] = read([
        ("apply_patch", json!({ "patchText": envelope })),
        ("shell", json!({ "command": ["apply_patch", envelope] })),
        ("apply_patch", json!({ "input": unified })),
    ]);
    assert_eq!(shown(&tool), "Edit a>b|~@@ fn f| x|-y|+z; Write c|+new; Delete d");
    assert_eq!(shell.changes, tool.changes);
    assert_eq!(shown(&unified), "Edit q.sql|~@@ -1,2 +1,2 @@|--- old|+++ new| end; Write n|+1");
}

#[test]
fn only_a_shell_has_a_command() {
    let calls = read([
        ("Bash", json!({ "command": "[ -f x ] &&\nls", "description": "List" })),
        ("shell", json!({ "command": ["bash", "-lc", "make all"] })),
        ("exec_command", json!({ "cmd": "pwd" })),
        ("memory", json!({ "command": "view" })),
    ]);
    let commands = calls.each_ref().map(|call| call.command.as_deref());
    assert_eq!(commands, [Some("[ -f x ] &&\nls"), Some("make all"), Some("pwd"), None]);
}

#[test]
fn a_huge_change_is_cut_but_counted() {
    let write = |content: String| ("Write", json!({ "file_path": "x", "content": content }));
    let [long, wide, huge] =
        read([write("a line of text\n".repeat(5000)), write("字".repeat(1000)), write("x\n".repeat(600_000))]);
    assert_eq!((long.changes[0].added, long.changes[0].lines.len(), long.is_cut), (5000, 2000, true));
    assert_eq!((wide.changes[0].lines[0].text.len(), wide.is_cut), (1998, true));
    assert_eq!(huge, CallView::default());
}
