use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use threadkeep_model::TurnStatus::{Completed, Failed, Interrupted, Open, Unanswered};
use threadkeep_model::{Agent, Cause};
use threadkeep_sources::{ReadError, SourceParent};

use crate::formats::Format::ReasonixFrames;
use crate::formats::{CODEC, chat, frames, manifest, time};
use crate::support::{Home, Stored};

const MANIFEST: &str = ".reasonix/sessions-v4/s/manifest.json";
const REGISTRY: &str = ".reasonix/desktop/workspace-state-v1.json";

fn event(kind: &str, payload: Value) -> Value {
    json!({"kind": kind, "payload": payload})
}

fn message(id: &str, role: &str) -> Value {
    json!({"id": id, "role": role, "content": id})
}

fn say(id: &str, role: &str) -> Value {
    event("message/complete", json!({"message": message(id, role)}))
}

/// A commit for each event.
fn log(events: &[Value]) -> Vec<u8> {
    let commit = |(event, seq)| frames(&json!({"firstSeq": seq, "createdAt": time(seq), "events": [event]}));
    events.iter().zip(1..).flat_map(commit).collect()
}

fn read(events: &[Value]) -> Stored {
    ReasonixFrames.home(log(events)).read_only()
}

fn session(home: &Home, folder: &str, events: &[Value]) {
    home.write(&format!(".reasonix/{folder}/manifest.json"), manifest().to_string());
    home.write(&format!(".reasonix/{folder}/events.frames"), log(events));
}

#[test]
fn events_change_the_history() {
    let stored = read(&[
        event("legacy/import", json!({"messages": [message("a", "user"), message("b", "assistant")]})),
        event("history/replace", json!({"messages": [message("a", "user"), message("c", "assistant")]})),
        event("model/context-replace", json!({"messages": [message("ignored", "user")]})),
        say("d", "user"),
        event("message/upsert", json!({"message": message("e", "user")})),
        event("message/upsert", json!({"message": {"id": "c", "role": "assistant", "content": "revised"}})),
        event("message/retract", json!({"messageIds": ["d"]})),
        json!({"kind": "novelty", "optional": true}),
    ]);
    assert_eq!(stored.said(), ["prompt: a", "reply: revised", "prompt: e"]);
    assert_eq!(stored.retracted(), ["reply: b", "prompt: d"]);
    assert_eq!((stored.statuses(), stored.problems), (vec![Completed, Open], vec![]));
}

#[test]
fn turns_end_as_the_events_say() {
    let end = |status| event("turn/end", json!({"status": status}));
    let ask = |kind| event(kind, json!({"id": "question"}));
    let endings = [
        vec![ask("interaction/created"), ask("interaction/resolved"), end("completed")],
        vec![ask("interaction/created"), end("completed")],
        vec![end("protocol_failed")],
        vec![end("recovery_required")],
        vec![],
    ];
    let turn = |(ending, n)| {
        [
            vec![event("turn/start", json!({})), say(&format!("p{n}"), "user"), say(&format!("r{n}"), "assistant")],
            ending,
        ]
    };
    let events: Vec<_> = endings.into_iter().zip(0..).flat_map(turn).flatten().collect();
    assert_eq!(read(&events).statuses(), [Completed, Unanswered, Failed, Interrupted, Open]);
}

#[test]
fn facts_come_from_events_and_the_manifest() {
    let context = json!({"role": "user", "origin": "host", "content": "<session-context>\nCurrent workspace: \"C:\\\\my app\"\n"});
    let title = |title| event("session/title", json!({"title": title}));
    let events = [
        event("message/complete", json!({"message": context})),
        event("session/config", json!({"modelRef": "p/m"})),
        title("Name"),
        title(""),
    ];
    let home = ReasonixFrames.home(log(&events[..3]));
    let mut forked = manifest();
    forked["source"] = json!({"path": "/other/.reasonix/sessions-v4/parent", "version": CODEC});
    home.write(MANIFEST, forked.to_string());
    let (found, stored) = (home.only(), home.read_only());
    assert!(found.path.is_dir() && found.aliases == [found.files[0].to_str().unwrap()] && !found.owns_title);
    assert_eq!(
        (stored.title(), stored.facts.project.as_deref(), stored.facts.model.as_deref()),
        (Some("Name"), Some(r"C:\my app"), Some("p/m"))
    );
    assert_eq!(stored.facts.parent, Some(SourceParent::Fork { key: "parent".into() }));
    assert_eq!(stored.facts.updated_at, Some(1_780_000_001_000), "renaming is no activity");
    assert_eq!(read(&events).title(), Some(""));

    session(&home, "projects/c--my app/sessions-v4/sibling", &events);
    session(&home, "projects/c--my app/sessions-v4/empty", &[]);
    assert_eq!(home.read(&home.find("empty")).facts.project.as_deref(), Some(r"C:\my app"));
}

#[test]
fn a_blob_is_read_only_if_it_is_whole_and_inside() {
    let payload = json!({"message": message("big", "user")}).to_string();
    let digest = hex::encode(Sha256::digest(&payload));
    let refer = |digest: &str| json!({"kind": "message/complete", "payloadRef": {"digest": digest}});
    let home = ReasonixFrames.home(log(&[refer(&digest), say("small", "assistant")]));
    let object = format!("objects/{}/{}/{digest}", &digest[..2], &digest[2..4]);
    let mut stored = home.read_only();
    assert_eq!((stored.said().len(), stored.causes()), (1, vec![Cause::MissingPiece]));
    for (bytes, count, causes) in [(&*payload, 2, vec![]), ("{}", 1, vec![Cause::Damaged])] {
        home.write(&format!(".reasonix/sessions-v4/.content-v1/{object}"), bytes);
        assert!(home.sync(&home.only(), &mut stored));
        assert_eq!((stored.said().len(), stored.causes()), (count, causes));
        stored.checkpoint = Some(Vec::new());
    }
    home.write(&format!("outside/{object}"), &payload);
    let mut escaping = manifest();
    escaping["contentRoot"] = "../../../outside".into();
    home.write(MANIFEST, escaping.to_string());
    assert_eq!(home.read_only().causes(), [Cause::LinkLeadsOutside]);
    assert_eq!(read(&[refer("../../é")]).causes(), [Cause::BrokenRecord]);
}

#[test]
fn a_damaged_commit_costs_only_itself() {
    let commits: Vec<_> = ReasonixFrames.records(&chat(&["a", "b", "c"])).iter().map(frames).collect();
    let (before, spoiled, after) = (commits[..2].concat(), &commits[2], commits[3..].concat());
    let flipped =
        (0..spoiled.len()).step_by(9).map(|at| [&spoiled[..at], &[!spoiled[at]], &spoiled[at + 1..]].concat());
    let torn = (0..spoiled.len()).step_by(31).map(|kept| spoiled[..kept].to_vec());
    for middle in flipped.chain(torn).chain([vec![0; 70_000]]) {
        let stored = ReasonixFrames.home([&before[..], &middle, &after].concat()).read_only();
        // Some bytes of a compressed frame do not affect what it holds.
        if stored.said().len() < 3 {
            assert_eq!(stored.said(), ["prompt: a", "prompt: c"]);
            assert_eq!(stored.causes(), [Cause::BrokenRecord]);
        } else {
            assert_eq!((middle.len(), &*stored.said()[1]), (spoiled.len(), "reply: b"));
        }
    }
    let home = ReasonixFrames.home([before, vec![0; 40]].concat());
    let mut stored = home.read_only();
    home.sync(&home.only(), &mut stored);
    assert_eq!((stored.said().len(), stored.causes()), (1, vec![Cause::Damaged]));
}

#[test]
fn a_torn_tail_that_reasonix_cuts_off_is_no_rewrite() {
    let [first, torn, next] = [&["a"][..], &["a", "lost"], &["a", "b"]].map(|texts| ReasonixFrames.bytes(&chat(texts)));
    let home = ReasonixFrames.home(&torn[..first.len() + 50]);
    let mut stored = home.read_only();
    home.write(ReasonixFrames.path(), next);
    assert!(!home.sync(&home.only(), &mut stored));
    assert_eq!((stored.said().join(", ").as_str(), stored.problems), ("prompt: a, reply: b", vec![]));
}

#[test]
fn what_is_newer_than_the_reader_says_so() {
    let stored = read(&[json!({"kind": "novelty"}), say("a", "user")]);
    assert_eq!((stored.said().len(), stored.causes()), (1, vec![Cause::UnsupportedVersion]));
    let home = ReasonixFrames.home(log(&[say("a", "user")]));
    home.write(MANIFEST, "{torn");
    assert_eq!((home.read_only().said().len(), home.read_only().causes()), (1, vec![Cause::BrokenRecord]));
    home.write(MANIFEST, json!({"schemaVersion": 4, "codec": CODEC, "storageRevision": 4}).to_string());
    let outcome = home.read_into(&home.only(), &mut Stored::default());
    assert!(matches!(outcome, Err(ReadError::Unreadable(problem)) if problem.cause == Cause::UnsupportedVersion));
}

#[test]
fn desktops_registry_describes_its_sessions() {
    let home = Home::new(Agent::Reasonix);
    for id in ["a", "b", "c"] {
        session(&home, &format!("desktop-sessions-v5/by-id/{id}"), &[]);
        home.write(
            &format!(".reasonix/desktop-sessions-v5/by-id/{id}/header.json"),
            r#"{"cwd":"/start","parentSessionId":"z"}"#,
        );
    }
    let registry = json!({
        "version": 3,
        "workspaces": {"w": {"root": "/app", "sessionIds": ["a"]}, "global": {"root": "/home", "sessionIds": ["b"]}},
        "sessionStates": {"a": {"lifecycle": "active"}, "b": {"lifecycle": "deleted"}},
        "archivedSessionIds": ["a", "c"],
        "presentation": {"a": {"topicId": "t", "title": "Shown", "pinned": true}},
        "sourceMappings": null,
    });
    home.write(REGISTRY, registry.to_string());
    let facts = ["a", "b", "c"].map(|id| home.read(&home.find(&format!("desktop/{id}"))).facts);
    assert_eq!(
        facts.each_ref().map(|it| (it.project.as_deref(), it.archived)),
        [(Some("/app"), false), (None, true), (Some("/start"), true)]
    );
    assert_eq!(facts.each_ref().map(|it| it.topic_id.as_deref().unwrap()), ["t", "canonical-b", "canonical-c"]);
    assert!(facts[0].pinned && facts[0].title.as_ref().unwrap().text == "Shown");
    assert_eq!(facts[0].parent, Some(SourceParent::Fork { key: "desktop/z".into() }));

    for (text, cause) in [("{torn", Cause::BrokenRecord), (r#"{"version":4}"#, Cause::UnsupportedVersion)] {
        home.write(REGISTRY, text);
        let discovery = home.discover();
        assert_eq!((discovery.sessions.len(), discovery.problems[0].cause), (3, cause));
    }
}

#[test]
fn twins_name_their_successors() {
    let home = Home::new(Agent::Reasonix);
    for folder in ["projects/-app/sessions-v4/new", "sessions-v4/same", "desktop-sessions-v5/by-id/same"] {
        session(&home, folder, &[]);
    }
    let [_, _, renamed] = ["migrated", "purged", "renamed"]
        .map(|it| home.write(&format!(".reasonix/projects/-app/sessions/{it}.jsonl"), ""));
    let elsewhere = |rest: &str| format!("/other/.reasonix/{rest}");
    let entries = [json!({"sourcePath": elsewhere("projects/-app/sessions/migrated.jsonl"), "targetId": "new"})];
    home.write(".reasonix/projects/-app/sessions-v4/migration-map.json", json!({"entries": entries}).to_string());
    let mappings = json!({
        "x": {"path": elsewhere("sessions-v4/same"), "sessionId": "same"},
        "y": {"path": elsewhere("projects/-app/sessions/purged.jsonl"), "headId": "main", "sessionId": "gone"},
    });
    home.write(REGISTRY, json!({"version": 2, "sourceMappings": mappings}).to_string());
    let source_key = hex::encode(Sha256::digest(format!("{}\0", renamed.display())));
    let queue = json!({"presentations": {source_key: {"title": "Not adopted yet"}}});
    home.write(".reasonix/desktop/historical-import-queue.v1.json", queue.to_string());

    let read = |key| home.read(&home.find(key));
    assert_eq!(read("legacy/-app/migrated").facts.successor.as_deref(), Some("new"));
    assert_eq!(read("same").facts.successor.as_deref(), Some("desktop/same"));
    assert_eq!(read("desktop/same").facts.successor, None);
    assert!(read("legacy/-app/purged").facts.unlisted);
    assert_eq!(read("legacy/-app/renamed").title(), Some("Not adopted yet"));
}
