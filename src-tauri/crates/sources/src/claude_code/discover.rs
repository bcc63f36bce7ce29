use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::spill::TOOL_RESULTS;
use crate::reading::files::file_name;
use crate::reading::walk::{Entry, Walk};
use crate::{Discovery, Facts, Found, Scope, SourceParent};

pub const PROJECTS: &str = "projects";
pub const SUBAGENTS: &str = "subagents";

pub fn discover(scope: &Scope) -> Discovery {
    let mut walk = Walk::new(scope);
    let mut sessions = Vec::new();
    for project in walk.list(&scope.root.join(PROJECTS), |_| false).folders {
        let listing = walk.list(&project.path, |name| id_of(name).is_some());
        let mut spilled = HashMap::new();
        for folder in listing.folders {
            let results = walk.list(&folder.path.join(TOOL_RESULTS), |_| true).files;
            let agents = walk.files_below(&folder.path.join(SUBAGENTS), is_agent_file);
            sessions.extend(agents.into_iter().map(|file| subagent(file, &folder.name)));
            spilled.insert(folder.name, results);
        }
        for file in listing.files {
            let results = id_of(&file.name).and_then(|id| spilled.remove(id)).unwrap_or_default();
            let mut found = session(file);
            found.files.extend(results.into_iter().map(|result| result.path));
            sessions.push(found);
        }
    }
    walk.finish(sessions)
}

/// The one small file beside a transcript that says something about it: a subagent's origin, or a session's title.
pub fn side_file(transcript: &Path) -> PathBuf {
    if is_agent_file(file_name(transcript)) {
        transcript.with_extension("meta.json")
    } else {
        transcript.with_extension("").join("custom-title.json")
    }
}

pub fn is_agent_file(name: &str) -> bool {
    id_of(name).is_some_and(|id| id.starts_with("agent-"))
}

fn id_of(name: &str) -> Option<&str> {
    name.strip_suffix(".jsonl").filter(|id| !id.starts_with('.'))
}

fn session(file: Entry) -> Found {
    Found {
        key: id_of(&file.name).unwrap_or_default().to_owned(),
        files: vec![file.path.clone(), side_file(&file.path)],
        // Older versions keep subagents beside sessions, and only their records name the parent.
        facts: Facts { unlisted: is_agent_file(&file.name), ..Facts::default() },
        path: file.path,
        ..Found::default()
    }
}

fn subagent(file: Entry, parent: &str) -> Found {
    let found = session(file);
    let link = SourceParent::Subagent { key: parent.to_owned(), call_id: None };
    Found { key: format!("{parent}/{}", found.key), facts: Facts { parent: Some(link), ..Facts::default() }, ..found }
}
