use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::desktop::Registry;
use super::places::{self, DESKTOP, DESKTOP_STORE, LEGACY, PROJECTS, STORE, STORE_V3};
use super::{canonical, legacy, project};
use crate::reading::files::file_name;
use crate::reading::walk::Walk;
use crate::{Discovery, Found, Scope, SourceParent};

#[derive(Deserialize)]
struct MigrationMap {
    entries: Option<Vec<Migration>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Migration {
    source_path: String,
    #[serde(alias = "legacyHeadId")]
    head_id: String,
    target_id: String,
}

pub fn discover(scope: &Scope) -> Discovery {
    let mut walk = Walk::new(scope);
    let registry = Registry::read(&mut walk);
    let mut successors = HashMap::new();
    let mut sessions = under(&mut walk, &scope.root, "", &mut successors);
    for folder in walk.list(&scope.root.join(PROJECTS), |_| false).folders {
        let filed = under(&mut walk, &folder.path, &folder.name, &mut successors);
        let project = project::behind(scope, &folder.name, &filed, &registry.roots);
        sessions.extend(filed.into_iter().map(|mut found| {
            found.facts.project = found.facts.project.or(project.clone());
            found
        }));
    }
    sessions.iter_mut().for_each(|found| registry.describe_source(found));
    for mut found in canonical::discover(&mut walk, &scope.root.join(DESKTOP), DESKTOP_STORE) {
        let started_in = || canonical::header(scope, &found.path).ok()??.cwd.0;
        registry.describe(file_name(&found.path), &mut found.facts, started_in);
        sessions.push(found);
    }
    link(&mut sessions, successors, registry.adoptions.into_iter().collect());
    walk.finish(sessions)
}

/// The sessions of the root itself or of one project.
fn under(walk: &mut Walk, folder: &Path, slug: &str, successors: &mut HashMap<String, String>) -> Vec<Found> {
    let mut sessions = Vec::new();
    for store in [STORE, STORE_V3] {
        sessions.extend(canonical::discover(walk, folder, store));
        let map = walk.note(walk.scope.read_json::<MigrationMap>(&folder.join(store).join("migration-map.json")));
        for Migration { source_path, head_id, target_id } in map.and_then(|map| map.entries).into_iter().flatten() {
            if let Some(key) = places::key_of_recorded(&source_path) {
                successors.insert(places::head_key(&key, &head_id), places::canonical_key(store, &target_id));
            }
        }
    }
    sessions.extend(legacy::discover(walk, &folder.join(LEGACY), slug));
    sessions
}

/// Ties twins to their successors and subagents to their parents, now that every key is known.
fn link(sessions: &mut [Found], migrations: HashMap<String, String>, adoptions: HashMap<String, String>) {
    let keys: HashSet<String> = sessions.iter().map(|found| found.key.clone()).collect();
    for Found { key, facts, .. } in sessions {
        let upgraded = key.strip_prefix(&places::canonical_key(STORE_V3, "")).and_then(|id| keys.get(id));
        let adopted = adoptions.get(key);
        facts.successor = adopted.or(migrations.get(key)).or(upgraded).filter(|next| *next != key).cloned();
        // Deleting Desktop's copy does not bring its source back.
        facts.unlisted |= adopted.is_some_and(|copy| !keys.contains(copy));
        if let Some(SourceParent::Subagent { key: parent, .. }) = &mut facts.parent {
            let slug = key.split('/').nth(1).unwrap_or_default();
            let canonical = [STORE, DESKTOP_STORE, STORE_V3].map(|store| places::canonical_key(store, parent));
            let mut candidates = canonical.into_iter().chain([places::legacy_key(slug, parent)]);
            *parent = candidates.find(|key| keys.contains(key)).unwrap_or(parent.clone());
        }
    }
}
