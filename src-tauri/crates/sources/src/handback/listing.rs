//! Listing a session's files so that no link can add another's, or a secret.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Scope;
use crate::reading::files::folder_of;

/// The regular files among `paths` and in the folders among them, in that order, each once.
pub fn regular_files(scope: &Scope, paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let is_unlinked =
        |path: &PathBuf| dunce::canonicalize(path).is_ok_and(|real| real == *path && scope.contains(path));
    let mut pending: Vec<PathBuf> = paths.into_iter().filter(is_unlinked).collect();
    pending.reverse();
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    while let Some(path) = pending.pop() {
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => pending.extend(children(&path).into_iter().rev()),
            // Every agent keeps its credentials and its shared indexes right in its root.
            Ok(metadata) if metadata.is_file() && folder_of(&path) != scope.root && seen.insert(path.clone()) => {
                files.push(path);
            }
            _ => {}
        }
    }
    files
}

/// Sorted by name. A folder that cannot be listed is empty.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|at| at.path()).collect();
    paths.sort_unstable();
    paths
}
