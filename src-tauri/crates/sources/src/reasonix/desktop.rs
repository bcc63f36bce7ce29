//! What Reasonix Desktop's registry says about sessions.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sha2::{Digest, Sha256};
use threadkeep_model::{Cause, Problem, TitleOrigin};

use super::places::{self, DESKTOP_STORE, MAIN_HEAD};
use crate::reading::walk::Walk;
use crate::{Facts, Found, SourceTitle};

/// The workspace of sessions that belong to no project.
const GLOBAL: &str = "global";

pub fn files(root: &Path) -> [PathBuf; 2] {
    ["workspace-state-v1.json", "historical-import-queue.v1.json"].map(|name| root.join("desktop").join(name))
}

/// Go writes an empty list or map as `null`, hence the options.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    version: u64,
    workspaces: Option<HashMap<String, Workspace>>,
    session_states: Option<HashMap<String, SessionState>>,
    archived_session_ids: Option<HashSet<String>>,
    presentation: Option<HashMap<String, Presentation>>,
    source_mappings: Option<HashMap<String, Mapping>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Workspace {
    root: String,
    session_ids: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SessionState {
    lifecycle: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Presentation {
    topic_id: String,
    title: String,
    pinned: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Mapping {
    path: String,
    head_id: String,
    session_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Queue {
    presentations: Option<HashMap<String, Presentation>>,
}

#[derive(Default)]
pub struct Registry {
    /// The project folders that Desktop knows, sorted.
    pub roots: Vec<String>,
    /// The key of each adopted session and that of Desktop's copy, sorted.
    pub adoptions: Vec<(String, String)>,
    projects: HashMap<String, Option<String>>,
    archived: HashSet<String>,
    presentation: HashMap<String, Presentation>,
    /// Of sessions that are not adopted yet, by the hash of their path and head.
    source_presentation: HashMap<String, Presentation>,
}

impl Registry {
    pub fn read(walk: &mut Walk) -> Self {
        let [state_path, queue_path] = files(&walk.scope.root);
        let state = walk.scope.read_json::<State>(&state_path).and_then(|state| match state {
            Some(State { version: 0 | 4.., .. }) => Err(Problem::new(&state_path, Cause::UnsupportedVersion)),
            state => Ok(state),
        });
        let state = walk.note(state).unwrap_or_default();
        let queue: Queue = walk.note(walk.scope.read_json(&queue_path)).unwrap_or_default();
        let mut registry = Self {
            archived: state.archived_session_ids.unwrap_or_default(),
            presentation: state.presentation.unwrap_or_default(),
            source_presentation: queue.presentations.unwrap_or_default(),
            ..Self::default()
        };
        for (id, SessionState { lifecycle }) in state.session_states.into_iter().flatten() {
            registry.archived.remove(&id);
            registry.archived.extend(matches!(&*lifecycle, "archived" | "deleted").then_some(id));
        }
        for (id, Workspace { root, session_ids }) in state.workspaces.into_iter().flatten() {
            let project = Some(root).filter(|root| id != GLOBAL && !root.is_empty());
            registry.projects.extend(session_ids.into_iter().flatten().map(|session| (session, project.clone())));
            registry.roots.extend(project);
        }
        for mapping in state.source_mappings.unwrap_or_default().into_values() {
            let source = places::key_of_recorded(&mapping.path).map(|key| places::head_key(&key, &mapping.head_id));
            let copy = places::canonical_key(DESKTOP_STORE, &mapping.session_id);
            registry.adoptions.extend(source.map(|source| (source, copy)));
        }
        registry.roots.sort_unstable();
        registry.adoptions.sort_unstable();
        registry
    }

    /// For a session in Desktop's own store. `started_in` is asked only if no workspace has it.
    pub fn describe(&self, id: &str, facts: &mut Facts, started_in: impl FnOnce() -> Option<String>) {
        facts.project = self.projects.get(id).cloned().unwrap_or_else(started_in);
        facts.archived = self.archived.contains(id);
        if let Some(presentation) = self.presentation.get(id) {
            presentation.apply(facts);
        }
    }

    /// For any other session, which Desktop lets people rename and pin before it adopts it.
    pub fn describe_source(&self, found: &mut Found) {
        if self.source_presentation.is_empty() {
            return;
        }
        let heads = found.fragment.as_deref().map_or(["", MAIN_HEAD], |head| [head, head]);
        let keys = heads.map(|head| hex::encode(Sha256::digest(format!("{}\0{head}", found.path.display()))));
        if let Some(presentation) = keys.iter().find_map(|key| self.source_presentation.get(key)) {
            presentation.apply(&mut found.facts);
        }
    }
}

impl Presentation {
    fn apply(&self, facts: &mut Facts) {
        facts.pinned = self.pinned == Some(true);
        if !self.topic_id.is_empty() {
            facts.topic_id = Some(self.topic_id.clone());
        }
        if !self.title.is_empty() {
            facts.title = Some(SourceTitle { text: self.title.clone(), origin: TitleOrigin::Unknown });
        }
    }
}
