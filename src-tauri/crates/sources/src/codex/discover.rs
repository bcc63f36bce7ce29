use std::collections::BTreeMap;

use threadkeep_model::TitleOrigin;

use super::catalog::{self, Listed};
use super::lineage;
use super::rollout::Rollout;
use crate::reading::walk::Walk;
use crate::{Discovery, Environment, Facts, Found, Scope, SourceTitle};

pub fn discover(scope: &Scope, environment: &Environment) -> Discovery {
    let mut walk = Walk::new(scope);
    let mut threads: BTreeMap<String, Vec<Rollout>> = BTreeMap::new();
    for rollout in Rollout::all(&mut walk) {
        let recorded_id = || lineage::header(scope, &rollout.path).id;
        let id = rollout.thread_id().map(str::to_owned).or_else(recorded_id).unwrap_or_else(|| rollout.stem.clone());
        threads.entry(id).or_default().push(rollout);
    }
    let mut catalog = catalog::read(&mut walk, environment);
    let sessions = threads.into_iter().filter_map(|(id, files)| {
        let listed = catalog.remove(&id).unwrap_or_default();
        thread(id, files, listed)
    });
    walk.finish(sessions.collect())
}

fn thread(key: String, mut files: Vec<Rollout>, listed: Listed) -> Option<Found> {
    let mut aliases: Vec<String> = files.iter().map(|file| file.path.to_string_lossy().into_owned()).collect();
    files.dedup_by(|later, earlier| later.stem == earlier.stem);
    let in_use = files.iter().position(|file| Some(&file.stem) == listed.stem.as_ref());
    let newest = || files.iter().rposition(|file| file.thread_id().is_some()).or(files.len().checked_sub(1));
    let current = files.remove(in_use.or_else(newest)?);
    aliases.retain(|alias| *alias != current.path.to_string_lossy());
    let facts = Facts {
        title: listed.name.map(|text| SourceTitle { text, origin: TitleOrigin::Unknown }),
        archived: current.is_archived || listed.is_archived,
        pinned: listed.is_pinned,
        ..Facts::default()
    };
    let path = current.path.clone();
    let files = [current].into_iter().chain(files).map(|file| file.path).collect();
    Some(Found { key, path, aliases, files, facts, ..Found::default() })
}
