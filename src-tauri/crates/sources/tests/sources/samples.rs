//! Homes written by the real agents, kept outside the repository because they embed vendors' prompts.

use std::path::Path;

use serde_json::Value;
use threadkeep_model::{Agent, MessageKind};
use threadkeep_sources::SourceParent;

use crate::support::{Home, Stored, snapshot};

fn check(agent: Agent, home: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/samples").join(agent.name());
    let Ok(expected) = std::fs::read(folder.join("expected.json")) else {
        return eprintln!("skipped: no sample home for {agent}");
    };
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let home = Home::at(&folder.join(home), agent);
    let before = snapshot(&home.path);
    let discovery = home.discover();
    assert_eq!((&discovery.problems, &discovery.sessions), (&vec![], &home.discover().sessions));
    let mut sessions: Vec<_> = discovery.sessions.iter().map(|found| (found, home.read(found))).collect();
    assert!(before == snapshot(&home.path));

    let key_at = |file: &Value| {
        let path = home.path.join(file.as_str()?);
        discovery.sessions.iter().find(|found| found.path == path).map(|found| found.key.clone())
    };
    for entry in expected.get("sessions").unwrap_or(&expected).as_array().unwrap() {
        let key = key_at(&entry["file"]).unwrap();
        let (_, stored) = sessions.remove(sessions.iter().position(|(found, _)| found.key == key).unwrap());
        check_session(&stored, entry);
        if let Some(key) = key_at(&entry["forkOf"]) {
            assert_eq!(stored.facts.parent, Some(SourceParent::Fork { key }));
        }
        if let Some(twin) = key_at(&entry["importedFrom"]) {
            assert_eq!(home.find(&twin).facts.successor, Some(key));
        }
    }
    for (found, stored) in sessions {
        assert!(stored.facts.unlisted || is_subagent(&stored), "{} would be listed", found.key);
    }
}

fn is_subagent(stored: &Stored) -> bool {
    matches!(stored.facts.parent, Some(SourceParent::Subagent { call_id: Some(_), .. }))
}

fn check_session(stored: &Stored, entry: &Value) {
    let field = |names: [&str; 2]| entry.get(names[0]).unwrap_or(&entry[names[1]]);
    assert_eq!(stored.problems, [], "{entry}");
    assert_eq!(stored.title(), field(["titlesJsonTitle", "title"]).as_str(), "{entry}");
    assert_eq!(stored.facts.project.as_deref(), entry["project"].as_str(), "{entry}");
    assert_eq!(stored.facts.archived, entry["archived"] == true, "{entry}");
    assert_eq!(is_subagent(stored), entry["kind"] == "subagent", "{entry}");
    let prompts = stored.prompts();
    assert_eq!(*field(["authored_user_messages", "authoredUserMessages"]), prompts.len(), "{entry}");
    let first = prompts.first().map(|prompt| prompt.text());
    assert_eq!(first.as_deref(), field(["first_user_text", "firstUserText"]).as_str(), "{entry}");
    if let Some(count) = entry.get("authored_on_all_branches") {
        assert_eq!(*count, stored.messages.iter().filter(|(it, _)| it.kind == MessageKind::Prompt).count());
    }
    if let Some(word) = field(["needle", "searchWord"]).as_str() {
        assert!(stored.said().iter().any(|said| !said.starts_with("context") && said.contains(word)), "{entry}");
    }
    if let Some(expected) = entry["turnStatuses"].as_array() {
        let statuses: Vec<Value> = stored.statuses().iter().map(|status| status.name().into()).collect();
        assert!(statuses.ends_with(expected), "{statuses:?} {entry}");
    }
}

#[test]
fn claude_code() {
    check(Agent::ClaudeCode, ".");
}

#[test]
fn codex() {
    check(Agent::Codex, ".");
}

#[test]
fn reasonix() {
    check(Agent::Reasonix, "home");
}
