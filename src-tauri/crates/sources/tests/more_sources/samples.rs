//! Files written by the real programs, kept outside the repository.

use std::path::{Path, PathBuf};

use serde_json::Value;
use threadkeep_model::{Agent, MessageKind};
use threadkeep_sources::SourceParent;

use crate::importing::{Outcome, stored};
use crate::support::{Home, Stored, snapshot};

fn expected(name: &str) -> Option<(PathBuf, Vec<Value>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/samples").join(name);
    let bytes =
        std::fs::read(folder.join("expected.json")).inspect_err(|_| eprintln!("skipped: no {name} samples")).ok()?;
    Some((folder, serde_json::from_slice(&bytes).unwrap()))
}

fn compare(session: &Stored, entry: &Value) {
    let (prompts, is_child) = (session.prompts(), entry["kind"] == "subagent");
    let on_all_branches = session.messages.iter().filter(|(message, _)| message.kind == MessageKind::Prompt).count();
    let seen = serde_json::json!({
        "title": session.title(),
        "project": session.facts.project,
        "authored_user_messages": prompts.len(),
        "authored_on_all_branches": on_all_branches,
        "first_user_text": prompts.first().map(|prompt| prompt.text().trim().to_owned()),
    });
    for (name, value) in seen.as_object().unwrap() {
        assert_eq!(value, entry.get(name).unwrap_or(&seen["authored_user_messages"]), "{name} of {entry}");
    }
    assert_eq!((&session.problems, session.facts.archived), (&vec![], entry["archived"] == true), "{entry}");
    assert_eq!(matches!(session.facts.parent, Some(SourceParent::Subagent { call_id: Some(_), .. })), is_child);
    let needle = entry["needle"].as_str().unwrap();
    assert!(session.said().iter().any(|said| said.contains(needle) && !said.starts_with("context")), "{entry}");
}

#[test]
fn agents() {
    for agent in [Agent::GeminiCli, Agent::OpenCode] {
        let Some((folder, entries)) = expected(agent.name()) else { continue };
        let (before, home) = (snapshot(&folder), Home::at(&folder, agent));
        let discovery = home.discover();
        assert_eq!((discovery.sessions.len(), discovery.problems), (entries.len(), vec![]));
        for entry in &entries {
            let mut in_file =
                discovery.sessions.iter().filter(|found| found.path.ends_with(entry["file"].as_str().unwrap()));
            let found = in_file.find(|found| entry["session_id"].as_str().is_none_or(|id| found.key == id));
            compare(&home.read(found.unwrap()), entry);
        }
        assert!(snapshot(&folder) == before);
    }
}

#[test]
fn exports() {
    let Some((folder, entries)) = expected("chat-exports") else { return };
    let all = Outcome::of(&folder);
    assert_eq!((all.conversations.len(), &all.problems, all.error), (entries.len(), &vec![], None));
    for entry in &entries {
        let alone = Outcome::of(&folder.join(entry["file"].as_str().unwrap()));
        let conversation = alone.conversations.iter().find(|it| entry["session_id"] == it.key).unwrap();
        assert!(all.conversations.contains(conversation));
        compare(&stored(conversation), entry);
        let text = stored(conversation).said().concat();
        assert!(!text.contains(|character| ('\u{E200}'..='\u{E204}').contains(&character)), "{entry}");
    }
}
