use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use threadkeep_model::TitleOrigin;

use super::entry::{self, Schema};
use super::graph::Graph;
use crate::reading::json::Text;
use crate::reading::log::Log;
use crate::reading::walk::{Entry, Walk};
use crate::reasonix::branch_meta::BranchMeta;
use crate::reasonix::places::{self, MAIN_HEAD};
use crate::{Facts, Found, Scope, SourceParent, SourceTitle};

const NOT_SESSIONS: [&str; 4] = [".events.jsonl", ".conflicts.jsonl", ".guardian.jsonl", ".turns.jsonl"];
const BEING_DELETED: &str = ".cleanup-pending.json";

pub fn discover(walk: &mut Walk, folder: &Path, slug: &str) -> Vec<Found> {
    let titles: HashMap<String, String> =
        walk.note(walk.scope.read_json(&folder.join(".titles.json"))).unwrap_or_default();
    let trashed = walk.list(&folder.join(".trash"), |_| false).folders.into_iter().map(|entry| (entry.path, true));
    let mut sessions = Vec::new();
    for (folder, archived) in [(folder.to_owned(), false)].into_iter().chain(trashed) {
        for file in transcripts(walk, &folder) {
            let title = titles.get(&file.name).and_then(|title| titled(title));
            let facts = Facts { title, archived, unlisted: is_conflict_copy(&file.name), ..Facts::default() };
            sessions.extend(per_head(walk.scope, Found { owns_title: true, ..session(file, slug, facts) }));
        }
    }
    for file in transcripts(walk, &folder.join("subagents")) {
        let facts = subagent_facts(walk, &file.path);
        sessions.push(session(file, slug, facts));
    }
    sessions
}

fn transcripts(walk: &mut Walk, folder: &Path) -> Vec<Entry> {
    let is_transcript = |name: &str| {
        name.ends_with(".jsonl") && !name.starts_with('.') && !NOT_SESSIONS.iter().any(|ending| name.ends_with(ending))
    };
    let files = walk.list(folder, |name| is_transcript(name) || name.ends_with(BEING_DELETED)).files;
    let (mut files, markers): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_transcript(&file.name));
    let doomed: HashSet<&str> = markers.iter().filter_map(|marker| marker.name.strip_suffix(BEING_DELETED)).collect();
    files.retain(|file| !file.name.strip_suffix(".jsonl").is_some_and(|name| doomed.contains(name)));
    files
}

fn session(file: Entry, slug: &str, facts: Facts) -> Found {
    let log = entry::log_path(&file.path);
    // Where there is a log, `<name>.jsonl` is a cache that every save replaces.
    let has_log = log.is_file();
    let mut files = vec![file.path.clone(), log, BranchMeta::path_for(&file.path)];
    files.swap(0, usize::from(has_log));
    Found { key: places::legacy_key(slug, &file.name), path: file.path, files, facts, ..Found::default() }
}

fn subagent_facts(walk: &mut Walk, transcript: &Path) -> Facts {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Origin {
        parent_session: String,
        parent_tool_call_id: String,
        workspace_root: String,
        model: String,
    }
    let origin: Origin = walk.note(walk.scope.read_json(&transcript.with_extension("meta.json"))).unwrap_or_default();
    let known = |text: String| Text(text.into()).non_empty();
    let call_id = known(origin.parent_tool_call_id);
    let parent = known(origin.parent_session).map(|key| SourceParent::Subagent { key, call_id });
    let (project, model) = (known(origin.workspace_root), known(origin.model));
    Facts { unlisted: parent.is_none(), parent, project, model, ..Facts::default() }
}

/// `main` keeps the file's own key and address however many heads join it.
fn per_head(scope: &Scope, file: Found) -> Vec<Found> {
    let Some(graph) = graph_unless_single(scope, &file.path) else { return vec![file] };
    let primary = graph.primary();
    let live = graph.heads.iter().enumerate().filter(|(index, head)| !head.is_retired || *index == primary);
    let sessions = live.map(|(index, head)| {
        let mut found = file.clone();
        found.key = places::head_key(&file.key, &head.id);
        found.fragment = Some(head.id.clone()).filter(|id| id != MAIN_HEAD);
        found.owns_title = index == primary;
        let own_title = head.name.as_deref().and_then(titled);
        found.facts.title = found.facts.title.filter(|_| found.owns_title).or(own_title);
        let origin = head.forked_from.as_ref().filter(|_| !found.owns_title);
        found.facts.parent = origin.map(|origin| SourceParent::Fork { key: places::head_key(&file.key, origin) });
        match (&found.fragment, found.owns_title) {
            (None, _) if graph.heads.len() > 1 => found.aliases.push(format!("{}#{MAIN_HEAD}", file.address())),
            (Some(_), true) => found.aliases.push(file.address().into_owned()),
            _ => {}
        }
        found
    });
    sessions.collect()
}

/// Reasonix's index of the log usually spares reading it. A log that cannot be read is reported with its session.
fn graph_unless_single(scope: &Scope, transcript: &Path) -> Option<Graph> {
    #[derive(Deserialize)]
    struct Index {
        log_size: u64,
        #[serde(default)]
        heads: Vec<IgnoredAny>,
    }
    let path = entry::log_path(transcript);
    let size = fs::metadata(&path).ok()?.len();
    let index = scope.read_json::<Index>(&transcript.with_extension("event-index.json")).ok().flatten();
    if index.is_some_and(|index| index.log_size == size && index.heads.len() <= 1) {
        return None;
    }
    let mut log = Log::open(scope, &path).ok()?;
    (entry::schema_of(&mut log).ok()? == Some(Schema::Graph)).then(|| Graph::scan(&mut log).ok())?
}

fn titled(text: &str) -> Option<SourceTitle> {
    (!text.trim().is_empty()).then(|| SourceTitle { text: text.to_owned(), origin: TitleOrigin::Unknown })
}

fn is_conflict_copy(name: &str) -> bool {
    let starts_with_digest = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 16;
    name.split("-recovery-").skip(1).any(starts_with_digest)
}
