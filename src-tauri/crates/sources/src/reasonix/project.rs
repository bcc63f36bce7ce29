//! Finds the folder behind a project's slug, for sessions that do not record it. A slug cannot be decoded, so
//! folders are proposed and the one with that slug is taken.

use std::path::Path;

use super::branch_meta::BranchMeta;
use super::{canonical, places};
use crate::{Found, Scope};

const MAX_SIBLINGS: usize = 64;
const MAX_PROBES: usize = 512;

/// `sessions` are those filed under the slug, and `known` the folders in Desktop's registry.
pub fn behind(scope: &Scope, slug: &str, sessions: &[Found], known: &[String]) -> Option<String> {
    let fits = |folder: &String| has_slug(folder, slug);
    let recorded = |found: &Found| {
        if places::is_legacy(&found.key) {
            scope.read_json::<BranchMeta>(&BranchMeta::path_for(&found.path)).ok()??.text("workspace_root")
        } else {
            canonical::recorded_project(scope, found)
        }
    };
    // Opening transcripts comes last, as this runs at every start.
    let known = known.iter().find(|folder| fits(folder)).cloned().or_else(|| existing_folder(slug));
    known.or_else(|| sessions.iter().take(MAX_SIBLINGS).filter_map(recorded).find(fits))
}

fn has_slug(folder: &str, slug: &str) -> bool {
    let dashed = folder.replace(['/', '\\', ':'], "-");
    // Windows lower-cases it.
    dashed == slug || folder.contains('\\') && dashed.to_lowercase() == slug
}

/// The one folder on this machine with that slug, found by trying each dash as a separator.
fn existing_folder(slug: &str) -> Option<String> {
    let mut pending = vec![(Path::new("/").to_owned(), slug.strip_prefix('-')?)];
    let (mut folders, mut probes) = (Vec::new(), 0);
    while let Some((parent, rest)) = pending.pop().filter(|_| probes < MAX_PROBES) {
        let splits = rest.match_indices('-').map(|(at, _)| (&rest[..at], Some(&rest[at + 1..])));
        for (name, remainder) in splits.chain([(rest, None)]).filter(|(name, _)| !matches!(*name, "" | "." | "..")) {
            probes += 1;
            match (parent.join(name), remainder) {
                (folder, _) if !folder.is_dir() => {}
                (folder, Some(remainder)) => pending.push((folder, remainder)),
                (folder, None) => folders.push(folder),
            }
        }
    }
    let [folder] = folders.as_slice() else { return None };
    folder.to_str().map(str::to_owned)
}
