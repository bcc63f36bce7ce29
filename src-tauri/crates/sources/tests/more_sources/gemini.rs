use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Open};
use threadkeep_model::{Agent, TitleOrigin, Usage};
use threadkeep_sources::SourceParent;

use crate::support::{Home, Stored, lines};

pub const ID: &str = "0a1b2c3d-0000-4000-8000-000000000001";
pub const FILE: &str = ".gemini/tmp/app/chats/session-2026-05-01T10-00-0a1b2c3d.jsonl";
const TIME: &str = "2026-05-01T10:00:00.000Z";

pub fn header() -> Value {
    json!({"sessionId": ID, "startTime": TIME, "lastUpdated": TIME})
}

pub fn user(id: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": TIME, "type": "user", "content": [{"text": text}]})
}

pub fn reply(id: &str, text: &str) -> Value {
    let tokens = json!({"input": 100, "cached": 30, "output": 5, "thoughts": 2});
    json!({"id": id, "timestamp": TIME, "type": "gemini", "content": text, "model": "g", "tokens": tokens})
}

pub fn notice(id: &str, kind: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": TIME, "type": kind, "content": text})
}

/// The three versions of a reply that calls a tool, and the result sent back to the model.
pub fn tool_use(id: &str, output: &str) -> Vec<Value> {
    let response = json!([{"functionResponse": {"id": format!("{id}-call"), "response": {"output": output}}}]);
    let [first, mut scheduled] = [(); 2].map(|()| reply(id, "Looking."));
    scheduled["toolCalls"] = json!([{"id": format!("{id}-call"), "name": "invoke_agent", "args": {"prompt": "Count"}, "status": "scheduled"}]);
    let mut done = scheduled.clone();
    (done["toolCalls"][0]["status"], done["toolCalls"][0]["result"]) = (json!("success"), response.clone());
    vec![first, scheduled, done, json!({"id": format!("{id}-back"), "type": "user", "content": response})]
}

/// What compression appends when it keeps one exchange.
pub fn compression(id: &str, prompt: &str) -> Vec<Value> {
    vec![
        user(id, "<state_snapshot>So far</state_snapshot>"),
        json!({"id": format!("{id}-ack"), "type": "gemini", "content": [{"text": "Got it."}]}),
        user(&format!("{id}-copy"), prompt),
        json!({"$patch": {"removeIds": ["q", "a"]}}),
    ]
}

pub fn home(bytes: impl AsRef<[u8]>) -> Home {
    let home = Home::new(Agent::GeminiCli);
    home.write(FILE, bytes);
    home
}

fn log(records: &[Value]) -> String {
    lines(&[header()]) + &lines(records)
}

fn read(records: &[Value]) -> Stored {
    home(log(records)).read_only()
}

#[test]
fn versions_of_a_message_and_its_repeated_result_appear_once() {
    let records = [vec![user("q", "Go")], tool_use("t", "3"), vec![reply("a", "Three.")]].concat();
    let stored = read(&records);
    assert_eq!(stored.said(), ["prompt: Go", "reply: Looking. | prompt: Count", "tool_output: 3", "reply: Three."]);
    assert_eq!(stored.usage.values().collect::<Vec<_>>(), [&Usage { input: 70, cached: 30, output: 7 }; 2]);
    assert_eq!((stored.statuses(), read(&records[..3]).statuses()), (vec![Completed], vec![Open]));
}

#[test]
fn removed_prompts_stay_and_rewound_ones_are_retracted() {
    let stored = read(&[
        user("1", "Stopped"),
        notice("2", "info", "Request cancelled."),
        user("3", "Refused"),
        json!({"$patch": {"removeIds": ["1", "3"]}}),
        notice("4", "error", "[API Error: no]"),
        user("5", "Undone"),
        reply("6", "Gone"),
        json!({"$rewindTo": "5"}),
        user("7", "/usr/bin is full"),
        reply("8", "Clean it."),
        user("9", "/nonsense"),
        notice("10", "error", "Unknown command"),
    ]);
    assert_eq!(stored.statuses(), [Interrupted, Failed, Completed]);
    assert_eq!(stored.retracted(), ["prompt: Undone", "reply: Gone"]);
    assert_eq!(read(&[user("1", "All"), json!({"$rewindTo": "other"}), user("2", "New")]).said(), ["prompt: New"]);
}

#[test]
fn compression_adds_only_its_summary() {
    let (start, copies) = (vec![user("q", "Go"), reply("a", "Done")], compression("s", "Go"));
    let after = vec![user("r", "More"), reply("b", "Sure")];
    let expected = ["prompt: Go", "reply: Done", "compaction: So far", "prompt: More", "reply: Sure"];
    assert_eq!(read(&[&start[..], &copies, &after].concat()).said(), expected);
    // The patch is lost, or the whole list is set instead.
    assert_eq!(read(&[&start[..], &copies[..3], &after].concat()).said(), expected);
    let set = [json!({"$set": {"messages": copies[..3]}})];
    assert_eq!(read(&[&start[..], &set, &after, &set].concat()).said(), expected);
    // Without the originals, the copies are all there is.
    assert_eq!(read(&copies[..3]).prompts().len(), 1);
    let rewound = read(&[&start[..], &copies, &[json!({"$rewindTo": "s-copy"})]].concat());
    assert_eq!(rewound.prompts().len(), 0);
}

#[test]
fn a_patch_changes_words_but_never_shortens_output() {
    let masked = json!([{"functionResponse": {"id": "t-call", "response": {"output": "masked"}}}]);
    let patch = json!({"$patch": {"updates": [{"id": "t", "content": [{"text": "Checking."}]}, {"id": "t-back", "content": masked}]}});
    let lone = json!({"$patch": {"id": "q", "content": "Go on"}});
    let stored = read(&[vec![user("q", "Go")], tool_use("t", "3"), vec![patch, lone]].concat());
    assert_eq!(stored.said(), ["prompt: Go on", "reply: Checking. | prompt: Count", "tool_output: 3"]);
}

#[test]
fn a_prompt_is_what_was_typed() {
    let mut expanded = user("q", "See @a.txt");
    expanded["displayContent"] = expanded["content"].clone();
    let more = [json!({"text": "contents"}), json!({"inlineData": {"mimeType": "image/png", "data": "AAAA"}})];
    expanded["content"].as_array_mut().unwrap().extend(more);
    let stored = read(&[user("c", "<session_context>x"), expanded]);
    assert_eq!(stored.said(), ["context: <session_context>x", "prompt: See @a.txt | AAAA", "context: contents"]);
}

#[test]
fn long_output_is_read_back_from_inside_the_folder_only() {
    let notice = |path: &str| format!("Output too large. For full output see: {path}\nhead");
    let elsewhere = notice(&format!("C:\\x\\tool-outputs\\session-{ID}\\o.txt"));
    let home = home(log(&[tool_use("t", &elsewhere), tool_use("u", &notice("/x/tool-outputs/../key"))].concat()));
    home.write(".gemini/tmp/app/key", "secret");
    let before = home.read_only();
    assert_eq!((before.partial.len(), before.problems), (1, vec![]));
    let spilled = home.write(&format!(".gemini/tmp/app/tool-outputs/session-{ID}/o.txt"), "all of it");
    let said = home.read_only().said();
    assert!(said[1] == "tool_output: all of it" && said[3].ends_with("head") && home.only().files.contains(&spilled));
}

#[test]
fn a_subagent_finds_its_call_while_it_runs_and_has_no_title() {
    let mut parent = tool_use("t", "3");
    let home = home(log(&parent[..2]));
    let child =
        [json!({"sessionId": "child", "kind": "subagent"}), user("q", "Count"), json!({"$set": {"summary": "3"}})];
    home.write(&format!(".gemini/tmp/app/chats/{ID}/child.jsonl"), lines(&child));
    let link = Some(SourceParent::Subagent { key: ID.into(), call_id: Some("t-call".into()) });
    let running = home.read(&home.find("child"));
    assert_eq!(
        (running.said(), running.title(), &running.facts.parent),
        (vec!["instruction: Count".into()], None, &link)
    );
    (parent[2]["toolCalls"][0]["agentId"], parent[2]["toolCalls"][0]["args"]) = (json!("child"), json!({}));
    home.write(FILE, log(&parent[2..]));
    assert_eq!(home.read(&home.find("child")).facts.parent, link);
}

#[test]
fn the_last_summary_is_an_automatic_title() {
    let title =
        read(&[json!({"$set": {"summary": "A"}}), json!({"$set": {"summary": "B"}}), json!({"$set": {}})]).facts.title;
    assert_eq!(title.map(|title| (title.text, title.origin)), Some(("B".into(), TitleOrigin::Automatic)));
}

#[test]
fn copies_of_a_session_are_one_unless_the_old_one_went_on() {
    let home = Home::new(Agent::GeminiCli);
    let mut document = header();
    document["messages"] = json!([user("q", "Go")]);
    let old = format!(".gemini/tmp/{}/chats/session-x-0a1b2c3d.json", hex::encode(Sha256::digest("/code/app")));
    let old_path = home.write(&old, document.to_string());
    assert_eq!((home.only().key, home.read_only().facts.project), (ID.into(), None));
    home.write(".gemini/projects.json", json!({"projects": {"/code/app": "app"}}).to_string());
    assert_eq!(home.read_only().facts.project.unwrap(), "/code/app");

    home.write(FILE.trim_end_matches('l'), document.to_string());
    let path = home.write(FILE, log(&[user("q", "Go")]));
    assert_eq!((home.only().key, home.only().path, home.only().aliases.len()), (ID.into(), path, 2));

    document["lastUpdated"] = json!("2026-06-01T00:00:00Z");
    home.write(&old, document.to_string());
    let twin = home.find(&home.keys()[1]);
    assert_eq!((home.read(&twin).facts.successor, twin.path), (Some(ID.into()), old_path));
}

#[test]
fn the_override_replaces_the_home_folder() {
    let mut home = Home::new(Agent::GeminiCli);
    home.write(&format!("other/{FILE}"), log(&[]));
    home.write("other/.gemini/tmp/app/.project_root", "/code/app\n");
    home.write("other/.gemini/tmp/app/chats/session-empty.jsonl", "");
    assert_eq!(home.keys().len(), 0);
    home.environment = home.environment.clone().with("GEMINI_CLI_HOME", home.path.join("other"));
    assert_eq!(home.read_only().facts.project.unwrap(), "/code/app");
}
