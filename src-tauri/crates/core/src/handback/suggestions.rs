//! Guessing where a project folder went: by its name, and by the files that its conversations touched.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;

use crate::Client;
use crate::api::{FolderSuggestions, WorkspaceParams};
use crate::store::blocks::BlockReader;
use crate::store::messages::Messages;
use crate::store::{Sql, workspaces};

const SUGGESTIONS: usize = 5;
const FOLDERS_VISITED: usize = 5000;
const DEPTH: usize = 3;
const FILES_COMPARED: usize = 12;
const NEVER_PROJECTS: [&str; 5] = ["node_modules", "target", "Library", "AppData", "venv"];

pub fn suggest_folders(Client { core, .. }: &Client, params: WorkspaceParams) -> Result<FolderSuggestions> {
    let (old, touched, others) = core.store.read(|db| {
        let workspace = workspaces::resolve(db, &params.workspace_id)?;
        let old = workspaces::root(db, workspace)?.unwrap_or_default();
        let others: Vec<String> = db.column("SELECT root FROM workspaces WHERE root NOT NULL", [])?;
        let touched = touched_files(db, workspace, Path::new(&old))?;
        Ok((old, touched, others))
    })?;
    let home = core.environment.home();
    // The nearest folder that is left, unless that is so near the top that it holds everybody's files.
    let nearby = Path::new(&old).ancestors().skip(1).find(|folder| folder.is_dir());
    let nearby = nearby.filter(|folder| folder.components().count() > 2);
    let starts = nearby.into_iter().chain([home]).map(|folder| (folder.to_owned(), 0));
    let candidates = explore(starts.chain(others.into_iter().map(|root| (root.into(), DEPTH))).collect());

    let name = workspaces::name_for(&old).to_lowercase();
    let score = |folder: &PathBuf| {
        let candidate = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let likeness =
            if candidate == name { 1.0 } else { f64::from(name.len() > 2 && candidate.contains(&name)) * 0.5 };
        let present = touched.iter().filter(|file| folder.join(file).exists()).count();
        likeness + 1.5 * present as f64 / touched.len().max(1) as f64
    };
    let mut scored: Vec<_> =
        candidates.into_iter().map(|folder| (score(&folder), folder)).filter(|&(score, _)| score >= 0.5).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(FolderSuggestions {
        folders: scored.iter().take(SUGGESTIONS).map(|(_, folder)| folder.to_string_lossy().into_owned()).collect(),
    })
}

/// Breadth first, so that the budget goes to the likeliest places.
fn explore(mut queue: VecDeque<(PathBuf, usize)>) -> Vec<PathBuf> {
    let (mut seen, mut folders) = (HashSet::new(), Vec::new());
    while let Some((folder, depth)) = queue.pop_front().filter(|_| folders.len() < FOLDERS_VISITED) {
        if depth < DEPTH {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let wanted = entries.filter(|entry| {
                let name = entry.file_name().to_string_lossy().into_owned();
                entry.file_type().is_ok_and(|kind| kind.is_dir())
                    && !name.starts_with('.')
                    && !NEVER_PROJECTS.contains(&&*name)
            });
            queue.extend(wanted.map(|entry| (entry.path(), depth + 1)).take(FOLDERS_VISITED));
        }
        if folder.is_dir() && seen.insert(folder.clone()) {
            folders.push(folder);
        }
    }
    folders
}

/// Relative to the old folder, from the ends of its latest conversations.
fn touched_files(db: &Connection, workspace: i64, old: &Path) -> Result<BTreeSet<PathBuf>> {
    let (mut blocks, mut files) = (BlockReader::new(db), BTreeSet::new());
    for session in
        db.column("SELECT id FROM sessions WHERE workspace = ? ORDER BY updated_at DESC LIMIT 10", [workspace])?
    {
        for row in Messages::now(db, session).before(i64::MAX, 200)? {
            for part in blocks.body(row.place)?.message.parts {
                let paths = part.arguments.iter().filter(|argument| argument.name.to_lowercase().contains("path"));
                let paths = paths.filter_map(|argument| Some(Path::new(part.text.get(argument.start..argument.end)?)));
                let inside = paths
                    .map(|path| path.strip_prefix(old).unwrap_or(path))
                    .filter(|path| path.is_relative() && path.file_name().is_some());
                files.extend(inside.map(Path::to_owned).take(FILES_COMPARED - files.len()));
            }
        }
    }
    Ok(files)
}
