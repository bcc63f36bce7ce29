use serde_json::{Value, json};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Unanswered};
use threadkeep_model::{Agent, Cause, TitleOrigin};
use threadkeep_sources::{ReadError, SourceParent};

use crate::formats::Format::{ReasonixGraph, ReasonixList, ReasonixPlain};
use crate::formats::{Act, chat};
use crate::support::{Home, Stored, lines};

const META: &str = ".reasonix/sessions/s.jsonl.meta";

fn user(content: &str) -> Value {
    json!({"role": "user", "content": content})
}

fn entry(kind: &str, mut fields: Value) -> Value {
    (fields["schema_version"], fields["type"]) = (2.into(), kind.into());
    fields
}

fn node(head: &str, id: &str, parent: &str) -> Value {
    entry("message", json!({"head": head, "id": id, "parent": parent, "msgs": [user(id)]}))
}

#[test]
fn what_reasonix_added_is_no_part_of_a_prompt() {
    let compiled =
        r#"<memory-compiler-execution>{"planner_ir":{"source_event":"Compiled"}}</memory-compiler-execution>"#;
    let cases = [
        (json!({"role": "user", "content": "Preamble. Raw", "raw_content": " Raw\n"}), "prompt: Raw"),
        (
            user(
                "<reasoning-language>zh</reasoning-language>\n<active-goal a=\"1\">g</active-goal>\nWords\n<memory-recall>m</memory-recall>",
            ),
            "prompt: Words",
        ),
        (user("Referenced context:\n\n<file path=\"a\">\nx\n</file>\n\nSee @a"), "prompt: See @a"),
        (user(compiled), "prompt: Compiled"),
        (
            json!({"role": "user", "content": "<hook-context>Typed</hook-context>", "provider_content": "x"}),
            "prompt: <hook-context>Typed</hook-context>",
        ),
        (
            json!({"role": "user", "origin": "user", "content": "Host progress report, please"}),
            "prompt: Host progress report, please",
        ),
        (json!({"role": "user", "content": "Look", "images": ["data:image/png;base64,QUJD"]}), "prompt: Look | QUJD"),
        (user("Host progress check"), "context: Host progress check"),
        (user("<hook-context>Only</hook-context>"), "context: <hook-context>Only</hook-context>"),
        (json!({"role": "user", "origin": "host", "content": "Snapshot"}), "context: Snapshot"),
        (json!({"role": "system", "content": "You are"}), "context: You are"),
        (user("<compaction-summary>\nSo far\n</compaction-summary>"), "compaction: So far"),
        (user("[Mid-turn steer queued by the user. Carry on.]\nFaster"), "instruction: Faster"),
        (json!({"role": "tool", "content": "Excerpt", "raw_content": "Whole"}), "tool_output: Whole"),
        (
            json!({"role": "assistant", "tool_calls": [{"function": {"name": "ls", "arguments": "{\"path\":\"a\"}"}}]}),
            "reply: path: a",
        ),
    ];
    for (record, expected) in cases {
        assert_eq!(ReasonixPlain.home(lines(&[record])).read_only().said(), [expected]);
    }
}

#[test]
fn turns_follow_from_the_messages() {
    let cut_off = |status| json!({"role": "tool", "name": "__reasonix_local_only__", "content": "Half", "interrupted_turn": {"terminalStatus": status}});
    let endings = [
        json!({"role": "assistant", "content": "Done"}),
        json!({"role": "assistant", "content": "Running", "tool_calls": [{"id": "a"}]}),
        cut_off("interrupted"),
        cut_off("failed"),
    ];
    let stored = ReasonixPlain.home(lines(&endings.map(|last| [user("Go"), last]).concat())).read_only();
    assert_eq!(stored.statuses(), [Completed, Unanswered, Interrupted, Failed]);
    assert_eq!(stored.said()[5..7], ["reply: Half", "interrupt: "]);
}

#[test]
fn the_log_outranks_its_cache_unless_it_holds_no_transcript() {
    let home = ReasonixPlain.home(lines(&[user("cache")]));
    let mut stored = home.read_only();
    let logs = [
        (String::new(), "cache"),
        (lines(&[json!({"type": "user.message"})]), "cache"),
        (lines(&ReasonixList.records(&chat(&["list"]))), "list"),
        (lines(&[node("", "graph", "")]), "graph"),
    ];
    for (log, expected) in logs {
        let path = home.write(ReasonixGraph.path(), log);
        home.sync(&home.only(), &mut stored);
        assert_eq!((stored.said(), &home.only().files[0]), (vec![format!("prompt: {expected}")], &path));
    }
    for first in [json!({"schema_version": 3, "type": "log"}), entry("novelty", json!({}))] {
        home.write(ReasonixGraph.path(), lines(&[first]));
        let outcome = home.read_into(&home.only(), &mut Stored::default());
        assert!(matches!(outcome, Err(ReadError::Unreadable(problem)) if problem.cause == Cause::UnsupportedVersion));
    }
}

#[test]
fn a_log_with_no_readable_record_is_reported_and_its_cache_read() {
    let home = ReasonixPlain.home(lines(&[user("cache")]));
    for log in ["{\"schema_version\":1,\"type\":\"repl\n", "{\"schema_version\":\"1\",\"type\":\"replace\"}\n"] {
        home.write(ReasonixList.path(), log);
        let stored = home.read_only();
        assert_eq!((stored.prompts().len(), stored.causes()), (1, vec![Cause::BrokenRecord]));
    }
}

#[test]
fn what_a_log_takes_back_is_sent_once_and_retracted() {
    let acts = [chat(&["a", "b", "c", "d"]), vec![Act::Rewind], chat(&["e"])].concat();
    for format in [ReasonixList, ReasonixGraph] {
        let stored = format.home(format.bytes(&acts)).read_only();
        assert_eq!((stored.retracted(), stored.sent), (vec!["prompt: c".to_owned(), "reply: d".to_owned()], 5));
    }
}

#[test]
fn patches_redactions_and_the_system_message_apply() {
    let home = ReasonixGraph.home(lines(&[node("", "a", ""), node("", "b", "a")]));
    let mut stored = home.read_only();
    let changes = [
        entry("redact", json!({"targets": {"b": [user("redacted")]}})),
        entry("patch", json!({"target": "a", "msgs": [user("patched")]})),
        entry("patch", json!({"target": "b", "msgs": [user("outranked")]})),
        entry("system", json!({"msgs": [{"role": "system", "content": "Rules"}]})),
    ];
    home.append(ReasonixGraph.path(), lines(&changes));
    home.sync(&home.only(), &mut stored);
    assert_eq!(stored.said(), ["context: Rules", "prompt: patched", "prompt: redacted"]);
}

#[test]
fn each_live_head_is_a_session() {
    let home = ReasonixGraph.home(lines(&[node("", "a", ""), node("main", "b", "a")]));
    let alone = home.only();
    home.write(".reasonix/sessions/s.event-index.json", r#"{"log_size":1,"heads":[{}]}"#);
    let fork = |head| entry("fork", json!({"new_head": head, "from": "a", "name": "Other way"}));
    let retire = |head| entry("retire", json!({"head": head}));
    let select = entry("select", json!({"head": "h2"}));
    home.append(
        ReasonixGraph.path(),
        lines(&[fork("h2"), node("h2", "c", "a"), fork("h3"), node("h3", "d", "a"), retire("h3"), select]),
    );
    assert_eq!(home.keys(), ["legacy//s", "legacy//s#h2"]);
    let (main, second) = (home.find(&alone.key), home.find("legacy//s#h2"));
    assert_eq!((main.address(), second.address()), (alone.address(), format!("{}#h2", alone.address()).into()));
    assert_eq!((main.owns_title, second.owns_title), (true, false));
    assert_eq!(
        [home.read(&main).said().join(", "), home.read(&main).retracted().concat()],
        ["prompt: a, prompt: b", "prompt: d"]
    );
    let stored = home.read(&second);
    assert_eq!((stored.messages.len(), &*stored.said()[1], stored.title()), (2, "prompt: c", Some("Other way")));
    assert_eq!(stored.facts.parent, Some(SourceParent::Fork { key: alone.key.clone() }));

    home.append(ReasonixGraph.path(), lines(&[retire("main")]));
    let heir = home.only();
    assert_eq!(
        (&heir.key, heir.owns_title, &heir.aliases[..]),
        (&second.key, true, &[alone.address().into_owned()][..])
    );
    assert_eq!(home.read(&heir).retracted(), ["prompt: b", "prompt: d"]);
}

#[test]
fn titles_rank_as_in_reasonix_and_the_lock_agrees() {
    let home = ReasonixPlain.home(lines(&[user("Hi")]));
    let mut stored = home.read_only();
    let mut title = || {
        assert!(!home.sync(&home.only(), &mut stored));
        let owned = home.source.lock_title(&home.only()).unwrap().read().unwrap();
        assert_eq!(
            (owned.title.unwrap_or_default().as_str(), &owned.token),
            (stored.title().unwrap_or_default(), &stored.facts.title_token)
        );
        stored.facts.title.clone().map(|title| (title.text, title.origin))
    };
    home.write(META, r#"{"name":"Ignored","title_revision":"1"}"#);
    assert_eq!(title(), None);
    home.write(META, r#"{"topic_title":"Topic"}"#);
    assert_eq!(title(), Some(("Topic".into(), TitleOrigin::Unknown)));
    home.write(".reasonix/sessions/.titles.json", r#"{"s.jsonl":"Listed"}"#);
    assert_eq!(title(), Some(("Listed".into(), TitleOrigin::Unknown)));
    home.write(META, r#"{"custom_title":"Mine","title_revision":"2"}"#);
    assert_eq!(title(), Some(("Mine".into(), TitleOrigin::Manual)));
    home.write(".reasonix/sessions/.titles.json", "{}");
    home.write(META, r#"{"title_revision":"3"}"#);
    assert_eq!(title(), Some((String::new(), TitleOrigin::Manual)));
}

#[test]
fn damaged_sidecars_cost_only_their_facts() {
    let home = ReasonixPlain.home(lines(&[user("Hi")]));
    home.write(".reasonix/sessions/.titles.json", "{");
    home.write(META, "{");
    let stored = home.read_only();
    assert_eq!((home.discover().problems.len(), stored.causes()), (1, vec![Cause::BrokenRecord]));
    assert_eq!((stored.prompts().len(), stored.title()), (1, None));
}

#[test]
fn only_sessions_are_found_and_each_says_what_it_is() {
    let home = Home::new(Agent::Reasonix);
    let write =
        |name: &str, text: &str| drop(home.write(&format!(".reasonix/projects/-no-such-app/sessions/{name}"), text));
    let others = [
        ".marker.jsonl",
        "a.conflicts.jsonl",
        "a.guardian.jsonl",
        "a.turns.jsonl",
        "gone.jsonl",
        "gone.cleanup-pending.json",
    ];
    let sessions = ["a.jsonl", "b.jsonl", "a-recovery-0123456789abcdef.jsonl", ".trash/old.jsonl/old.jsonl"];
    others.iter().chain(&sessions).for_each(|name| write(name, ""));
    write("a.jsonl.meta", r#"{"workspace_root":"/no/such-app","topic_id":"t","model":"p/m","parent_id":"old"}"#);
    write("b.jsonl.meta", r#"{"recovered":true}"#);
    write(
        "subagents/sa.jsonl",
        &json!({"role": "user", "content": "Task", "raw_content": "The parent's prompt"}).to_string(),
    );
    write("subagents/sa.meta.json", r#"{"parentSession":"a","parentToolCallId":"call"}"#);
    let key = |name: &str| format!("legacy/-no-such-app/{name}");
    assert_eq!(home.keys(), ["a", "a-recovery-0123456789abcdef", "b", "old", "sa"].map(key));
    let read = |name| home.read(&home.find(&key(name)));
    let facts = read("a").facts;
    assert_eq!((facts.topic_id.as_deref(), facts.model.as_deref(), facts.unlisted), (Some("t"), Some("p/m"), false));
    assert_eq!(facts.parent, Some(SourceParent::Fork { key: key("old") }));
    assert!(
        read("b").facts.unlisted && read("a-recovery-0123456789abcdef").facts.unlisted && read("old").facts.archived
    );
    assert_eq!(read("old").facts.project.as_deref(), Some("/no/such-app"));
    assert_eq!(read("sa").facts.parent, Some(SourceParent::Subagent { key: key("a"), call_id: Some("call".into()) }));
    assert_eq!(read("sa").said(), ["instruction: Task"]);
}

#[cfg(unix)]
#[test]
fn a_project_is_found_by_its_slug_where_the_folder_exists() {
    let home = Home::new(Agent::Reasonix);
    let project = home.write("my-work/web-shop/README", "").parent().unwrap().to_str().unwrap().to_owned();
    home.write(&format!(".reasonix/projects/{}/sessions/s.jsonl", project.replace('/', "-")), "");
    assert_eq!(home.read_only().facts.project, Some(project));
}
