//! Listing an agent's folders.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use threadkeep_model::{Cause, Problem};

use super::files::{io_problem, optional};
use crate::{Discovery, Found, Scope};

/// Lists each folder at most once, which ends any loop of links, and gathers what could not be listed.
pub struct Walk<'a> {
    pub scope: &'a Scope,
    pub problems: Vec<Problem>,
    listed: HashSet<PathBuf>,
    /// Folders that a listing gave, which are resolved already.
    met: HashSet<PathBuf>,
}

pub struct Entry {
    pub name: String,
    /// With symlinks resolved.
    pub path: PathBuf,
}

/// Both lists are sorted by name.
#[derive(Default)]
pub struct Listing {
    pub folders: Vec<Entry>,
    pub files: Vec<Entry>,
}

impl<'a> Walk<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self { scope, problems: Vec::new(), listed: HashSet::new(), met: HashSet::new() }
    }

    /// The folders in `folder`, and the files whose names are `wanted`. A missing folder is empty.
    pub fn list(&mut self, folder: &Path, wanted: impl Fn(&str) -> bool) -> Listing {
        let mut listing = Listing::default();
        let result = optional(self.fill(&mut listing, folder, wanted));
        self.note(result);
        self.met.extend(listing.folders.iter().map(|entry| entry.path.clone()));
        listing.folders.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        listing.files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        listing
    }

    /// The wanted files at any depth.
    pub fn files_below(&mut self, folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            let listing = self.list(&folder, &wanted);
            files.extend(listing.files);
            pending.extend(listing.folders.into_iter().map(|entry| entry.path));
        }
        files
    }

    /// Keeps the problem, if there is one, and goes on without the value.
    pub fn note<T>(&mut self, result: Result<Option<T>, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok().flatten()
    }

    pub fn finish(self, mut sessions: Vec<Found>) -> Discovery {
        let mut addresses = HashSet::new();
        sessions.retain(|found| addresses.insert(found.address().into_owned()));
        Discovery { sessions, problems: self.problems }
    }

    fn fill(&mut self, listing: &mut Listing, folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<(), Problem> {
        let resolved = self.met.take(folder).map_or_else(|| self.resolve(folder), Ok)?;
        if !self.listed.insert(resolved.clone()) {
            return Ok(());
        }
        for entry in fs::read_dir(&resolved).map_err(|error| io_problem(folder, &error))? {
            let entry = entry.map_err(|error| io_problem(folder, &error))?;
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_wanted = wanted(&name);
            let target = if kind.is_symlink() {
                let followed = optional(self.follow(&entry.path(), is_wanted)).map(Option::flatten);
                self.note(followed)
            } else {
                (is_wanted || kind.is_dir()).then(|| (entry.path(), kind))
            };
            match target {
                Some((path, kind)) if kind.is_dir() => listing.folders.push(Entry { name, path }),
                Some((path, kind)) if kind.is_file() => listing.files.push(Entry { name, path }),
                Some((path, _)) => self.problems.push(Problem::new(path, Cause::NotAFile)),
                None => {}
            }
        }
        Ok(())
    }

    fn follow(&self, link: &Path, is_wanted: bool) -> Result<Option<(PathBuf, FileType)>, Problem> {
        let kind = fs::metadata(link).map_err(|error| io_problem(link, &error))?.file_type();
        if !is_wanted && !kind.is_dir() {
            return Ok(None);
        }
        let target = self.resolve(link)?;
        let leads_upward = link.starts_with(&target);
        Ok((!leads_upward).then_some((target, kind)))
    }

    fn resolve(&self, path: &Path) -> Result<PathBuf, Problem> {
        let resolved = dunce::canonicalize(path).map_err(|error| io_problem(path, &error))?;
        if self.scope.contains(&resolved) { Ok(resolved) } else { Err(Problem::new(path, Cause::LinkLeadsOutside)) }
    }
}
